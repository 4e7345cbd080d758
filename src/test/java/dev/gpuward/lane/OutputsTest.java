package dev.gpuward.lane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.os.Self;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputsTest {
  @TempDir Path folder;

  @Test
  void aLanesFileStaysTheSameFile() throws IOException {
    Path file = Files.writeString(folder.resolve("platform.json"), "old");
    Path otherName = Files.createLink(folder.resolve("other"), file);

    Outputs.write(file, "new");

    assertThat(otherName).hasContent("new");
  }

  @Test
  void anEditKeepsTheOwnerAndTheLink() throws IOException {
    Path file = Files.writeString(folder.resolve("lanes.md"), "old");
    int owner = Self.uid() == 0 ? 64001 : (int) Self.uid();
    Files.setAttribute(file, "unix:uid", owner);

    Outputs.edit(Files.createSymbolicLink(folder.resolve("link"), file), "new");

    assertThat(file).hasContent("new");
    assertThat(Files.getAttribute(file, "unix:uid")).isEqualTo(owner);
  }
}
