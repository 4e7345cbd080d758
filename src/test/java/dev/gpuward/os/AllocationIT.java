package dev.gpuward.os;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.lease.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** bench allocation, against libdrm's header and stand-ins for NVIDIA's libraries. */
@Tag("programs")
class AllocationIT {
  @TempDir Path folder;

  private void compile(String source, String output, String... flags) throws Exception {
    Path file = Path.of(AllocationIT.class.getResource(source).toURI());
    assertThat(
            Machines.exec(
                    Stream.concat(
                            Stream.of("gcc", "-o", folder.resolve(output), file), Stream.of(flags))
                        .toArray())
                .stderr())
        .isEmpty();
  }

  private static String line(long number, long[] words) {
    return number + Arrays.stream(words).mapToObj(word -> " " + word).collect(joining());
  }

  @Test
  void theIoctlsAreLaidOutAsInLibdrmsHeader() throws Exception {
    compile("layouts.c", "layouts", "-I/usr/include/libdrm");

    assertThat(Machines.exec(folder.resolve("layouts")).stdout().lines())
        .containsExactly(
            line(TestBuffer.GEM_CREATE, TestBuffer.creation(TestBuffer.VRAM)),
            line(TestBuffer.GEM_CREATE, TestBuffer.creation(TestBuffer.GTT)),
            line(TestBuffer.GEM_VA, TestBuffer.mapping(7)));
  }

  @Test
  void itOnlyReadsUnlessAllowedAndThenHandsTheMemoryOverOrReportsWhyNot() throws Exception {
    String state = "-DSTATE=\"" + Files.writeString(folder.resolve("nvml-state"), "0 0") + "\"";
    compile(
        "../lease/probe/nvml.c",
        "libnvidia-ml.so.1",
        "-shared",
        "-fPIC",
        state,
        "-I" + Tools.folder("nvml") + "/targets/x86_64-linux/include");
    compile("cuda.c", "libcuda.so.1", "-shared", "-fPIC", state);
    try (var rig = new Rig(folder)) {
      rig.environment.put("LD_LIBRARY_PATH", folder.toString());
      String check = "$G bench allocation --root root --gpu-backend ";

      rig.shell("sh", check + "nvidia").awaitOutput("Nothing was allocated");
      rig.shell("sh", "CI=true " + check + "nvidia --allow-allocation")
          .awaitOutput("refused where the variable CI is set");
      Rig.Started good = rig.shell("sh", check + "nvidia --allow-allocation -o good");
      assertThat(good.exit()).as(good.output()).isZero();
      assertThat(good.output())
          .contains(
              "a was attributed 64 MiB",
              "freed at its baseline before b was granted",
              "b was freed");

      // A node that no machine has, so that the test never opens a real card.
      Path node = folder.resolve("root/sys/class/kfd/kfd/topology/nodes/1/properties");
      Files.writeString(
          node, Files.readString(node).replace("drm_render_minor 128", "drm_render_minor 99999"));
      assertThat(rig.shell("sh", check + "amd --allow-allocation -o bad").exit()).isEqualTo(1);
      assertThat(folder.resolve("bad/report.json"))
          .content()
          .contains("\"passed\": false", "the memory of a to show");
      assertThat(folder.resolve("bad/a.log"))
          .content()
          .contains("cannot allocate on /dev/dri/renderD99999");
    }
  }
}
