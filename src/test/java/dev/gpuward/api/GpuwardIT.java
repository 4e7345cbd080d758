package dev.gpuward.api;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.Machines;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API as another program uses it: from the jar, by the manual's example. */
class GpuwardIT {
  @TempDir Path folder;

  @Test
  void theManualsExampleCompilesAndPrintsNothingButItsOwnLines() throws Exception {
    Matcher example =
        Pattern.compile("(?s)```java\n(.*?)```").matcher(Files.readString(Path.of("docs/api.md")));
    assertThat(example.find()).isTrue();
    Path builds =
        Machines.unpack(
            ubuntu()
                .bytes("/cpu/libggml.so", new ElfFile().bytes())
                .bytes("/amd/libggml.so", new ElfFile().bytes())
                .bytes("/amd/libggml-hip.so", new ElfFile().builtFor("gfx1100").bytes()),
            folder);

    Child.Output output =
        Machines.exec(
            System.getProperty("java.home") + "/bin/java",
            "-cp",
            "target/gpuward-all.jar",
            Files.writeString(folder.resolve("Example.java"), example.group(1)),
            Machines.pack(healthy().outsideRenderGroup(), folder.resolve("c.tgz")),
            builds.resolve("cpu"),
            builds.resolve("amd"));

    assertThat(output.stderr() + output.stdout())
        .isEqualTo("gfx1100\nbroken\nrender-group\nrocm\n");
  }

  @Test
  void badInputIsOneKindOfException() {
    assertThatThrownBy(() -> Gpuward.fromCapture(folder))
        .isInstanceOf(GpuwardException.class)
        .hasMessageContaining("capture.json");
    assertThatThrownBy(
            () -> Gpuward.thisMachine().chooseRuntime(List.of(folder.resolve("missing"))))
        .isInstanceOf(GpuwardException.class);
  }

  @Test
  void anUnreadBusIsNotAnEmptyOne() throws IOException {
    assertThat(
            Gpuward.fromCapture(
                    Machines.pack(
                        ubuntu().unreadable("/sys/bus/pci/devices"), folder.resolve("c.tgz")))
                .gpus()
                .incomplete())
        .isPresent();
  }
}
