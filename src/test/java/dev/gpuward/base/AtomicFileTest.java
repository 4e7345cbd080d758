package dev.gpuward.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path folder;

  @Test
  void aFileKeepsItsModeAndNoDraftIsLeft() throws IOException {
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rw-r-----");
    Path file = Files.setPosixFilePermissions(Files.writeString(folder.resolve("a"), "old"), mode);

    AtomicFile.replace(file, "new".getBytes(UTF_8));

    assertThat(file).hasContent("new");
    assertThat(Files.getPosixFilePermissions(file)).isEqualTo(mode);
    assertThat(folder.toFile().list()).containsExactly("a");
  }
}
