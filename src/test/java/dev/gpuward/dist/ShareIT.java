package dev.gpuward.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.cli.Commands;
import dev.gpuward.cli.frame.Usage;
import dev.gpuward.lease.Rig;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The image's man pages and completions, in the programs that read them. */
@Tag("programs")
class ShareIT {
  private static final Path SHARE = Path.of("target/gpuward/share").toAbsolutePath();

  private static final String ERASE_LINE = "\025";

  @TempDir Path folder;

  @Test
  void eachCommandHasASoundManPageWhoseOptionsCanBePasted() throws Exception {
    assertThat(
            Machines.exec("sh", "-c", "mandoc -T lint -W warning \"$0\"/man/man1/*.1 2>&1", SHARE)
                .stdout())
        .isEmpty();
    assertThat(Commands.usage().withDescendants())
        .allSatisfy(
            usage ->
                assertThat(
                        Machines.exec(
                                "mandoc",
                                "-T",
                                "utf8",
                                "-O",
                                "width=200",
                                SHARE.resolve("man/man1/" + usage.name().replace(' ', '-') + ".1"))
                            .stdout()
                            .replaceAll(".\b", ""))
                    .contains(usage.summary(), usage.examples().getFirst().command())
                    .contains(usage.options().stream().map(Usage.OptionHelp::synopsis).toList()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      bash --norc | source $SHARE/bash-completion/completions/gpuward
      zsh -f | fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -u -D
      zsh -f | autoload compinit; compinit -u -D; source <(gpuward completion zsh)
      fish --no-config | source $SHARE/fish/vendor_completions.d/gpuward.fish
      """)
  void tabCompletesAnIdAFileAndALeaseWhoseNameStaysText(String shell, String setUp)
      throws Exception {
    String name = "train:8b $(touch run);x";
    Files.createFile(folder.resolve("only.tar.gz"));
    try (var rig = new Rig(folder).serve("--gpu-backend", "amd")) {
      rig.environment.putAll(
          Map.of(
              "SHARE",
              SHARE.toString(),
              "HOME",
              folder.toString(),
              "PATH",
              Path.of(Rig.GPUWARD).getParent() + ":/usr/bin:/bin",
              "TMUX_TMPDIR",
              folder.toString()));
      Rig.Started run =
          rig.start(Rig.GPUWARD, "run", "--gpu", "card0", "--as", name, "--", "sleep", "60");
      rig.awaitCommand(name);
      rig.own(
          Long.parseLong(
              tmux(rig, "new-session", "-d", "-x", "200", "-P", "-F", "#{pid}", shell).strip()));

      type(rig, setUp + "; echo set-$(echo up)\n", "set-up");
      type(rig, "gpuward explain render-g\t", "explain render-group");
      type(rig, ERASE_LINE, "");
      type(rig, "gpuward --only=render-g\t", "--only=render-group");
      type(rig, ERASE_LINE, "");
      type(rig, "gpuward help stor\t", "help storage");
      type(rig, ERASE_LINE, "");
      type(rig, "gpuward gpus --from on\t", "--from only.tar.gz");
      type(rig, ERASE_LINE, "");
      type(rig, "gpuward stop train:\t", "touch");
      type(rig, "\n", "is freed");

      assertThat(run.exit()).isEqualTo(143);
      assertThat(folder.resolve("run")).doesNotExist();
    }
  }

  /** The keys are typed, and the screen must come to show that. */
  private static void type(Rig rig, String keys, String shown) {
    tmux(rig, "send-keys", "-l", keys);
    Rig.await(
        () -> shown + " in: " + tmux(rig, "capture-pane", "-p"),
        () -> tmux(rig, "capture-pane", "-p").contains(shown));
  }

  private static String tmux(Rig rig, String... words) {
    try {
      return Child.run(
              Child.program(
                      Stream.concat(Stream.of("tmux"), Stream.of(words)).toList(), rig.environment)
                  .directory(rig.folder.toFile()),
              new byte[0],
              Duration.ofSeconds(20))
          .stdout();
    } catch (IOException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }
}
