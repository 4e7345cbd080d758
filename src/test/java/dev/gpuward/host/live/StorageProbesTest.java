package dev.gpuward.host.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageProbesTest {
  private static final List<String> CALLS = List.of("hipAmdFileRead", "hipAmdFileWrite");

  private final Host host = new LiveHost(HostPath.ROOT, Map.of(), Duration.ofSeconds(5));
  @TempDir Path folder;

  @Test
  void theProbeLeavesNoFileAndNoNewMtimeWhateverTheName() throws IOException {
    HostPath odd = LocalPaths.toHost(folder).resolve("a b\n\udcff");
    Path local = Files.createDirectory(LocalPaths.toLocal(odd));
    Files.setLastModifiedTime(local, FileTime.fromMillis(1000));

    Fact<Boolean> unnamed = host.directIo(odd);

    assertThat(local).isEmptyDirectory();
    assertThat(Files.getLastModifiedTime(local).toMillis()).isEqualTo(1000);
    Files.writeString(local.resolve("file"), "x");
    Fact<Boolean> existing = host.directIo(odd);
    assertThat(existing.isKnown()).isTrue();
    // Not every file system has unnamed files.
    assertThat(unnamed.ifKnown()).isIn(existing.ifKnown(), Optional.empty());
  }

  @Test
  void aFileThatRefusesDirectIoIsNotPassed() {
    assertThat(host.directIo(HostPath.of("/proc/version")).ifKnown()).contains(false);
  }

  @Test
  void aFileThatIsNoLibraryIsUnknown() throws IOException {
    Path library = Files.writeString(folder.resolve("libamdhip64.so"), "text");

    assertThat(host.exports(LocalPaths.toHost(library), CALLS).whyUnknown()).isPresent();
  }

  @Tag("programs")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*found = name; *status = 0; return 0; | 2",
        "*status = 1; return 1; | 0",
        "return 100; |",
        "__builtin_trap(); |",
        "for (;;) pause(); |"
      })
  void aRuntimeThatFailsCrashesOrHangsIsNotTakenForAnOldOne(String body, @Nullable Integer provided)
      throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("hip.c"),
            "#include <unistd.h>\nint hipRuntimeGetVersion(int *version) { *version = 70200000; return 0; }\n"
                + "int hipGetProcAddress(char *name, char **found, int version, long flags, int *status) { "
                + body
                + " }");
    Path library = folder.resolve("libamdhip64.so");
    assertThat(Machines.exec("gcc", "-shared", "-fPIC", "-o", library, source).exit()).isZero();

    assertThat(host.exports(LocalPaths.toHost(library), CALLS).map(List::size).ifKnown())
        .isEqualTo(Optional.ofNullable(provided));
  }
}
