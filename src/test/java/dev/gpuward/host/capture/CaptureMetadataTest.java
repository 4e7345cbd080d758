package dev.gpuward.host.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.Machines;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.UnknownReason;
import org.junit.jupiter.api.Test;

class CaptureMetadataTest {
  private static final HostPath FILE = HostPath.of("/added.json");

  private static Host failing(UnknownReason why) {
    return Machines.answering(Os.LINUX, _ -> Answer.unknown(why));
  }

  @Test
  void aCaptureNeedNotHaveTheFile() {
    assertThat(CaptureMetadata.read(failing(UnknownReason.notCaptured(FILE)), FILE)).isEmpty();
  }

  @Test
  void aFileThatCannotBeReadIsNotTakenForNone() {
    assertThatThrownBy(() -> CaptureMetadata.read(failing(UnknownReason.refused(FILE)), FILE))
        .hasMessage("the capture cannot be used: /added.json may not be read by this user");
  }
}
