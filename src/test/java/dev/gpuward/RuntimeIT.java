package dev.gpuward;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.binary.Bundle;
import dev.gpuward.binary.ElfFile;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The runtime command in the image, with its small heap and its one Java module. */
class RuntimeIT {
  private static final String GPUWARD = "target/gpuward/bin/gpuward";
  @TempDir Path folder;

  private static JsonValue json(Object... command) throws Exception {
    return JsonValue.parse("stdout", Bytes.of(Machines.exec(command).stdout()));
  }

  /**
   * The file is sparse. Only its last bundle, a compressed one, names gfx1201. Reading that needs
   * no temporary folder.
   */
  @Test
  void aLibraryFarLargerThanTheHeapIsReadToItsEnd() throws Exception {
    int count = 1200;
    byte[] head = Arrays.copyOf(Bundle.sized((int) Sizes.MIB, "gfx942"), 256);
    byte[] last = Bundle.zstd(3, Bundle.plain("gfx1201"));
    byte[] elf = new ElfFile().section(".hip_fatbin", count * Sizes.MIB + last.length).bytes();
    Path library = folder.resolve("libhuge.so");
    try (var file = new RandomAccessFile(library.toFile(), "rw")) {
      file.write(elf);
      for (int i = 0; i <= count; i++) {
        file.seek(elf.length + i * Sizes.MIB);
        file.write(i < count ? head : last);
      }
    }

    assertThat(
            json("env", "TMPDIR=/proc", GPUWARD, "runtime", "inspect", library, "--json")
                .items("targets"))
        .extracting(JsonValue::text)
        .containsExactly("gfx1201", "gfx942");
  }

  @Test
  void manyLibrariesOfEndlessPaddingEndInUnknownAndNotInAFullHeap() throws Exception {
    for (int i = 0; i < 8; i++) {
      try (var file = new RandomAccessFile(folder.resolve("lib" + i + ".so").toFile(), "rw")) {
        file.write(new ElfFile().section(".hip_fatbin", Sizes.GIB).bytes());
        file.setLength(2 * Sizes.GIB);
      }
    }
    JsonValue json = json(GPUWARD, "runtime", "inspect", folder, "--json");

    assertThat(json.find("targets")).isEmpty();
    assertThat(json.items("unchecked")).isNotEmpty();
  }

  @Test
  @Tag("programs")
  void theImageCanStartItsOwnChild() throws Exception {
    assertThat(
            json(GPUWARD, "runtime", "devices", Tools.folder("llama"), "--json").items("devices"))
        .extracting(device -> device.get("name").text())
        .contains("CPU");
  }
}
