package dev.gpuward.cli;

import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every command names GPUs alike. The daemon's side is in CardSelectionTest. */
class GpuSelectorTest {
  @TempDir Path folder;

  private Path capture(FakeMachine machine) throws IOException {
    return Machines.pack(machine, folder.resolve("capture.tar.gz"));
  }

  private static FakeMachine twoCards() {
    return Machines.ubuntu().with(Model.RX_7900_XTX, Model.RX_9070_XT).rocmTorch("gfx1100");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1",
        "card1",
        "0000:04:00.0",
        "04:00.0",
        "pci:0000:04:00.0",
        "gfx1201",
        "ROCm1",
        "HIP1",
        "rocm1"
      })
  void everyFormNamesTheSameCard(String selector) throws IOException {
    Path capture = capture(twoCards());

    assertThat(
            gpuward("vfio", "status", "--from", capture, "--json", "--gpu", selector)
                .json()
                .items("gpus"))
        .extracting(gpu -> gpu.get("pci").text())
        .containsExactly("0000:04:00.0");
    assertThat(gpuward("doctor", "--from", capture, "--gpu", selector).out())
        .contains("arch-not-built", "gfx1201");
  }

  @Test
  void aRuntimesNameFollowsTheVisibilityVariables() throws IOException {
    Path capture = capture(twoCards().variable("ROCR_VISIBLE_DEVICES", "1"));

    assertThat(
            gpuward("vfio", "status", "--from", capture, "--json", "--gpu", "ROCm0")
                .json()
                .items("gpus"))
        .extracting(gpu -> gpu.get("pci").text())
        .containsExactly("0000:04:00.0");
  }

  @Test
  void aGpuThatIsNotThereIsRefusedWithThoseThatAre() throws IOException {
    gpuward("doctor", "--from", capture(twoCards()), "--gpu", "card7")
        .isRefused("card1 (Radeon RX 9070 XT, 0000:04:00.0)");
  }

  @Test
  void underWindowsARuntimesNameIsResolvedOnlyForASingleGpu() throws IOException {
    assertThat(gpuward("doctor", "--demo", "windows", "--gpu", "HIP0").out())
        .isEqualTo(gpuward("doctor", "--demo", "windows", "--gpu", "amd").out())
        .isNotEmpty();
    gpuward(
            "doctor",
            "--from",
            capture(Machines.windows(Model.RX_7900_XTX, Model.RAPHAEL)),
            "--gpu",
            "HIP0")
        .isRefused("cannot tell which GPU HIP0 is");
  }

  @Test
  void rocrsListEndsAtARepeat() throws IOException {
    gpuward(
            "doctor",
            "--from",
            capture(twoCards().variable("ROCR_VISIBLE_DEVICES", "0,0,1")),
            "--gpu",
            "ROCm1")
        .isRefused("leaves fewer visible");
  }
}
