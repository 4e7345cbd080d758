package dev.gpuward.fleet.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.fleet.Health;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrainTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          UNFIT   | idle none                       | State=DRAIN Reason=gpuward: ras-errors: Bad
          UNFIT   | alloc* none                     | State=DRAIN Reason=gpuward: ras-errors: Bad
          UNFIT   | drng gpuward: bad-pages: Old    | State=DRAIN Reason=gpuward: ras-errors: Bad
          UNFIT   | drain gpuward: ras-errors: Bad  | ''
          UNFIT   | drain new fans                  | ''
          UNFIT   | drain none                      | ''
          UNFIT   | mix@ Reboot ASAP                | ''
          UNFIT   | down* none                      | ''
          FIT     | drain gpuward: ras-errors: Bad  | State=UNDRAIN
          FIT     | idle none                       | ''
          FIT     | drain gpuward is being tried    | ''
          FIT     | drain keep, see gpuward: notes  | ''
          FIT     | down gpuward: ras-errors: Bad   | ''
          FIT     | drain gpuward: gpu-hang: Lost   | ''
          UNKNOWN | idle none                       | ''
          UNKNOWN | drain gpuward: ras-errors: Bad  | ''
          """)
  void touchesOnlyWhatIsOursAndKnown(Health.State state, String sinfo, String update) {
    var health = new Health(state, "ras-errors: Bad", List.of(), List.of("gpu-hang"));

    assertThat(String.join(" ", Drain.decide(health, Drain.Standing.parse(sinfo)).update()))
        .isEqualTo(update);
  }
}
