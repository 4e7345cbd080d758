package dev.gpuward.lease;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RigFailureReportIT {
  @Test
  void aFailureTellsHowEachProcessEndedAndWhatItPrinted(@TempDir Path folder) throws Exception {
    try (var rig = new Rig(folder)) {
      rig.start("sh", "-c", "echo refused; exit 3").exit();
      var failure = new AssertionError("waited in vain");

      assertThatThrownBy(() -> new RigFailureReport().handleTestExecutionException(null, failure))
          .hasCause(failure)
          .hasMessageContainingAll(
              "waited in vain",
              "no daemon is running",
              "$ sh -c echo refused; exit 3 (exit 3)\n  refused\n");
    }
  }
}
