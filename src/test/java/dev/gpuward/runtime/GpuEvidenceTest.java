package dev.gpuward.runtime;

import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a machine shows of its GPUs before any runtime is loaded. */
class GpuEvidenceTest {
  private static final String NODE = "/sys/class/kfd/kfd/topology/nodes/1/properties";
  private static final String NVIDIA = "/sys/bus/pci/devices/0000:01:00.0";

  private static List<String> targets(GpuEvidence evidence) {
    return evidence.gpus().collect(DetectedGpu::target).map(String::valueOf).seen();
  }

  private static FakeMachine instinct(long capability) {
    FakeMachine machine = ubuntu().with(Model.MI300X);
    return machine.file(
        NODE,
        machine.host().text(HostPath.of(NODE)).ifKnown().orElseThrow()
            + "\ncapability "
            + capability);
  }

  @ParameterizedTest
  @CsvSource({
    "0x4000000, gfx942:sramecc+:xnack-",
    "0x80000, gfx942:sramecc+:xnack-",
    "0x40, gfx942:sramecc-:xnack-"
  })
  void srameccIsReadFromEitherOfItsBits(long capability, String target) {
    assertThat(targets(GpuEvidence.of(instinct(capability).host()))).containsExactly(target);
  }

  @Test
  void anOverrideKeepsTheGpusFeaturesOnlyForItsOwnProcessor() {
    GpuEvidence evidence = GpuEvidence.of(instinct(0x4000000).host());

    assertThat(
            targets(evidence.withOverride("uuid:GPU-a1b2c3d4e5f60700=gfx942:xnack+", Fact::absent)))
        .containsExactly("gfx942:sramecc+:xnack+");
    assertThat(targets(evidence.withOverride("pci:03:00.0=gfx90a", Fact::absent)))
        .containsExactly("gfx90a");
  }

  @Test
  void anNvidiaCardHasNoTargetAndTakesNoOverride() {
    GpuEvidence evidence =
        GpuEvidence.of(
            ubuntu().file(NVIDIA + "/vendor", "0x10de").file(NVIDIA + "/class", "0x030000").host());

    assertThat(evidence.adapters().seen().getFirst().target().isAbsent()).isTrue();
    assertThatThrownBy(() -> evidence.withOverride("pci:01:00.0=gfx942", Fact::absent))
        .isInstanceOf(Failure.class);
  }

  @Test
  void aNamedTargetIsNotedOnlyIfTheMachineShowsOthers() {
    GpuEvidence evidence = GpuEvidence.of(ubuntu().with(Model.MI300X).host());

    assertThat(evidence.withTarget("gfx90a").notes())
        .containsExactly("you named gfx90a, but this machine shows gfx942");
    assertThat(evidence.withTarget("gfx942").notes()).isEmpty();
    assertThat(GpuEvidence.of(ubuntu().host()).withTarget("gfx90a").notes()).isEmpty();
  }

  @Test
  void anIntelGpuIsAnAdapter() {
    FakeMachine machine =
        ubuntu().file(NVIDIA + "/vendor", "0x8086").file(NVIDIA + "/class", "0x030000");

    assertThat(GpuEvidence.of(machine.host()).adapters().seen())
        .singleElement()
        .matches(gpu -> gpu.suits(Backend.VULKAN) && !gpu.suits(Backend.ROCM));
  }

  @Test
  void underWindowsOnlyAmdsDriverHasAVersionThatCanBeCompared() {
    GpuEvidence evidence = GpuEvidence.of(FakeMachine.windows(Model.RX_7900_XTX).host());

    assertThat(evidence.drivers().get(Backend.ROCM).ifKnown())
        .contains(Version.of(32, 0, 21025, 1));
    assertThat(evidence.drivers().get(Backend.CUDA).whyUnknown()).isPresent();
  }
}
