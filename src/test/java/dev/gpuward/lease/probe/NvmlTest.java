package dev.gpuward.lease.probe;

import static dev.gpuward.base.Sizes.GIB;
import static dev.gpuward.base.Sizes.MIB;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.os.Child;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.system.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** NVML is really loaded: a library compiled here from NVIDIA's header, and NVIDIA's own stub. */
@Tag("programs")
class NvmlTest {
  @TempDir Path folder;

  private final FakeMachine machine =
      FakeMachine.ubuntu()
          .file("/sys/bus/pci/devices/0000:0c:00.0/vendor", "0x10de")
          .file("/sys/bus/pci/devices/0000:0c:00.0/class", "0x030200")
          .link("/proc/self/ns/pid", "pid:[4026531836]")
          .file("/proc/10/stat", "10 (python) S 1 1" + " 0".repeat(14) + " 1 0 500");

  private List<String> compile(String state, String... flags) throws Exception {
    Path library = folder.resolve("libnvidia-ml.so.1");
    Path source = Path.of(NvmlTest.class.getResource("nvml.c").toURI());
    Stream<Object> command =
        Stream.of(
            "gcc",
            "-shared",
            "-fPIC",
            "-I" + Tools.folder("nvml") + "/targets/x86_64-linux/include",
            "-DSTATE=\"" + set(state) + "\"",
            "-o",
            library,
            source);
    assertThat(Machines.exec(Stream.concat(command, Stream.of(flags)).toArray()).stderr())
        .isEmpty();
    return List.of(library.toString());
  }

  private Path set(String state) throws IOException {
    return Files.writeString(folder.resolve("state"), state);
  }

  private Probe probe(List<String> library) {
    return new Probes(machine.host(), machine.host(), library, false)
        .find(GpuBackend.AUTO)
        .seen()
        .getFirst();
  }

  private static Sample sample(Probe probe) throws Undecided {
    return probe.sample(
        Effect.Purpose.GRANT, List.of(AmdProbeTest.leaseOf(new ProcessId(10, 500))));
  }

  @ParameterizedTest
  @CsvSource({"-DNEW_DRIVER, 1024", "-DOLD_DRIVER, 1536"})
  void freeComesFromTheDriverAndAProcessInTwoListsCountsOnce(String driver, long unattributed)
      throws Exception {
    Probe probe = probe(compile("0 3072 10 2048", driver));

    Sample sample = sample(probe);

    assertThat(probe.card().label() + " " + sample.visibleAs().orElseThrow())
        .isEqualTo("nvidia:0 GPU-1234");
    assertThat(sample.free()).isEqualTo((81408 - 3072) * MIB);
    assertThat(sample.unattributed().vram()).isEqualTo(unattributed * MIB);
  }

  @Test
  void gpusReadsItWithNoNvidiaSmiHoweverManyProcessesThereAre() throws Exception {
    var inventory =
        new Inventory(
            machine.host(),
            compile(
                "0 3072"
                    + IntStream.rangeClosed(1, 300)
                        .mapToObj(pid -> " " + pid + " 2")
                        .collect(joining())));

    Gpu gpu = inventory.all().require().getFirst();

    assertThat(gpu.name().require()).isEqualTo("Stand-in 80GB");
    assertThat(List.of(gpu.readings().busyPercent().require(), gpu.readings().watts().require()))
        .isEqualTo(List.of(93L, 70.5));
    assertThat(gpu.readings().celsius().whyUnknown()).isPresent();
    assertThat(inventory.processes().require())
        .hasSize(300)
        .allMatch(process -> process.vram().ifKnown().equals(Optional.of(2 * MIB)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0 3072 10 -1", "0 3072 0 1 10 2048", "0 3072 10 999999", "elsewhere"})
  void figuresThatAreUnknownOrCannotBeTrustedLeaveMembersUnobserved(String state) throws Exception {
    boolean isInContainer = state.equals("elsewhere");
    machine.link("/proc/self/ns/pid", isInContainer ? "pid:[4026532999]" : "pid:[4026531836]");
    Probe probe = probe(compile(isInContainer ? "0 3072 10 2048" : state));

    assertThat(sample(probe).unobserved()).containsExactly(new ProcessId(10, 500));
    assertThat(sample(probe).unattributed().vram()).isEqualTo(3 * GIB);
    assertThat(probe.card().caveat().isPresent()).isEqualTo(isInContainer);
  }

  @Test
  void aLostCardFailsItsSamplesAndOneWithNoMemoryIsNotLeased() throws Exception {
    List<String> library = compile("0 0", "-DOLD_DRIVER");
    Probe probe = probe(library);

    set("15 0");
    assertThatThrownBy(() -> sample(probe)).hasMessage("NVML says: the GPU has fallen off the bus");
    set("3 0");
    assertThatThrownBy(() -> probe(library))
        .hasMessageContaining(
            "nvidia:0: its memory cannot be read (NVML says: not supported by this GPU)");
  }

  @Test
  void theStubsBannerStaysOutOfTheJsonAndItsRefusalIsReported() throws Exception {
    Files.copy(
        Tools.folder("nvml").resolve("lib/stubs/libnvidia-ml.so"),
        folder.resolve("libnvidia-ml.so.1"));
    String java = System.getProperty("java.home") + "/bin/java";

    Child.Output output =
        Machines.exec(
            "env",
            "LD_LIBRARY_PATH=" + folder,
            "XDG_RUNTIME_DIR=" + folder,
            "PATH=",
            java,
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            "dev.gpuward.cli.Main",
            "daemon",
            "--gpu-backend",
            "nvidia");

    assertThat(output.stdout()).isEmpty();
    assertThat(output.stderr())
        .contains("there is no NVIDIA GPU to lease", "NVML says: the driver is not loaded")
        .hasLineCount(1);
  }
}
