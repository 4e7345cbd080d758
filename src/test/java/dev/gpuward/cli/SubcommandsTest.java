package dev.gpuward.cli;

import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubcommandsTest {
  @ParameterizedTest
  @CsvSource({
    "runtime, select, --choose, --timeout",
    "runtime, devices, --timeout, --choose",
    "vfio, run, --before, --ssh",
    "vfio, status, --ssh, --before",
    "bench, swap, --cycles, --allow-allocation",
    "service, install, --group, --json",
    "config, check, --json, --gpu"
  })
  void eachHasHelpOfItsOwn(String command, String action, String own, String foreign) {
    assertThat(gpuward(command, action, "--help").out())
        .contains("Usage: gpuward " + command + " " + action, own)
        .doesNotContain(foreign);
  }

  @Test
  void anOptionWithNoEffectIsAcceptedWithAWarning() {
    Run run = gpuward("vfio", "status", "--demo", "server", "--force", "--before", "x");

    assertThat(run.err())
        .isEqualTo(
            "gpuward: --force has no effect on vfio status\ngpuward: --before has no effect on vfio status\n");
    assertThat(run.out()).isEqualTo(gpuward("vfio", "status", "--demo", "server").out());
    assertThat(run.exit()).isZero();
  }

  @Test
  void optionsMayStillComeBeforeTheSubcommand() {
    assertThat(gpuward("vfio", "--demo", "server", "--json", "status").json().items("gpus"))
        .hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
   vfio run --ssh other -- true | --ssh is not an option of vfio run
   runtime devices . --from x | --from is not an option of runtime devices
   runtime inspect a b | runtime inspect takes PATH
   bench allocation now | the argument now was not expected
   service instal | Did you mean install?
   """)
  void whatWouldMisleadIsRefused(String line, String complaint) {
    gpuward(Text.words(line).toArray()).isRefused(complaint);
  }
}
