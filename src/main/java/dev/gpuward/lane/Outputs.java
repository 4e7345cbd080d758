package dev.gpuward.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.AtomicFile;
import dev.gpuward.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Files that lanes write. */
public final class Outputs {
  private Outputs() {}

  /**
   * In place, as steps of one lane may run as different users, and a file may be a link to a pipe.
   */
  public static void write(Path file, String text) {
    try {
      makeFolderOf(file);
      Files.write(file, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw Failure.of("cannot write " + file, e);
    }
  }

  /** For a file that holds a person's own text, which a full disk must not cost them. */
  public static void edit(Path file, String text) {
    try {
      AtomicFile.replace(file.toRealPath(), text.getBytes(UTF_8), AtomicFile.Option.SAME_OWNER);
    } catch (IOException e) {
      throw Failure.of("cannot write " + file, e);
    }
  }

  public static void copy(Path from, Path to) {
    try {
      makeFolderOf(to);
      Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw Failure.of("cannot copy " + from + " to " + to, e);
    }
  }

  private static void makeFolderOf(Path file) throws IOException {
    Path folder = file.toAbsolutePath().getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
  }
}
