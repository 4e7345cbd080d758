package dev.gpuward.lease.probe;

import static dev.gpuward.base.Sizes.GIB;
import static dev.gpuward.base.Sizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.Machines;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.lease.Rig;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without NVML, a script stands in for nvidia-smi. */
class SmiProbeTest {
  @TempDir Path folder;

  private Probe probe(boolean streams) throws IOException {
    use(3072);
    Machines.script(
        folder.resolve("nvidia-smi"),
        """
        cd "${0%/*}"
        case "$*" in
          *-lms*) while cat streamed; do sleep 0.05; done ;;
          --query-gpu=index*) echo "0, GPU-1234, 00000000:0C:00.0, GPU, with comma, 580.1, 9.0, 81559, $(cat used), 61263, Disabled" ;;
        esac""");
    Host host = new LiveHost(HostPath.ROOT, Map.of("PATH", folder + ":/usr/bin:/bin"));
    return new Probes(FakeMachine.ubuntu().host(), host, List.of(), streams)
        .find(GpuBackend.NVIDIA)
        .seen()
        .getFirst();
  }

  private void use(Object mebibytes) throws IOException {
    Files.writeString(folder.resolve("used"), mebibytes + "\n");
  }

  @Test
  void aCellThatIsNoNumberFailsTheSample() throws Exception {
    Probe probe = probe(false);
    assertThat(probe.sample(Effect.Purpose.GRANT, List.of()).free()).isEqualTo(61263 * MIB);

    use("[N/A]");

    assertThatThrownBy(() -> probe.sample(Effect.Purpose.GRANT, List.of()))
        .hasMessage("nvidia-smi says [N/A]");
  }

  @Test
  void theStreamSparesRoutineQueriesButNeverStandsInForAProof() throws Exception {
    Files.writeString(folder.resolve("streamed"), "3072\n");
    Probe probe = probe(true);
    try {
      probe.sample(Effect.Purpose.GRANT, List.of());
      Rig.await(() -> "the stream", () -> probe.usedMemory().isKnown());
      use(9216);

      assertThat(probe.sample(Effect.Purpose.ROUTINE, List.of()).used().vram()).isEqualTo(3 * GIB);
      assertThat(probe.sample(Effect.Purpose.PROOF, List.of()).used().vram()).isEqualTo(9 * GIB);
    } finally {
      probe.rest();
    }
  }
}
