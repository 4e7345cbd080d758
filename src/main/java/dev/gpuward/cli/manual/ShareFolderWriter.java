package dev.gpuward.cli.manual;

import dev.gpuward.cli.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;

/** Writes the image's man pages and completion scripts, where a Unix prefix has them. */
public final class ShareFolderWriter {
  private ShareFolderWriter() {}

  /** Arguments: the folder "share", and the date for the pages. */
  public static void main(String[] arguments) throws IOException {
    Path share = Path.of(arguments[0]);
    for (ManPage page : Commands.usage().withDescendants().map(ManPage::new).toList()) {
      write(
          share.resolve("man/man1/" + page.name() + ".1"),
          page.roff(LocalDate.parse(arguments[1])));
    }
    write(share.resolve("bash-completion/completions/gpuward"), CompletionCommand.script("bash"));
    write(share.resolve("zsh/site-functions/_gpuward"), CompletionCommand.script("zsh"));
    write(
        share.resolve("fish/vendor_completions.d/gpuward.fish"), CompletionCommand.script("fish"));
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
