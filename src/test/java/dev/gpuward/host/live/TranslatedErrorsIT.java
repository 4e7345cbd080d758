package dev.gpuward.host.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.os.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It needs the C library's German messages. */
@Tag("programs")
class TranslatedErrorsIT {
  @TempDir Path folder;

  /** Without the launcher, as a user of the Java API runs it. */
  private String inLanguage(String language, Object... words) throws Exception {
    var command =
        new ArrayList<Object>(
            List.of(
                "env",
                "LC_ALL=C.UTF-8",
                "LANGUAGE=" + language,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                "target/gpuward-all.jar",
                "dev.gpuward.cli.Main"));
    command.addAll(List.of(words));
    Child.Output output = Machines.exec(command.toArray());
    return output.stdout() + output.stderr();
  }

  @Test
  void aPathThroughAFileIsAbsentInAnyLanguage() throws Exception {
    Path root = Machines.unpack(Machines.healthy().file("/etc/systemd", "not a folder"), folder);
    assertThat(inLanguage("de", "config", "check", root)).contains("ist ein verzeichnis");

    assertThat(inLanguage("de", "doctor", "-v", "--root", root))
        .isEqualTo(inLanguage("en", "doctor", "-v", "--root", root))
        .doesNotContain("could not be read");
  }
}
