package dev.gpuward.fleet;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.fleet.InstrumentedNode.HWMON;
import static dev.gpuward.fleet.InstrumentedNode.busy;
import static dev.gpuward.fleet.InstrumentedNode.idle;
import static dev.gpuward.fleet.InstrumentedNode.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Text;
import dev.gpuward.cli.Run;
import dev.gpuward.gpu.health.UnfitCards;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the other commands make of a sick card. */
class OneVerdictTest {
  private static final String SICK = FakeMachine.address(1).toString();

  @TempDir Path folder;

  private static FakeMachine hot() {
    return set(idle(2), 1, HWMON + "temp2_input=118000");
  }

  private Run run(String command, FakeMachine machine) throws IOException {
    return gpuward(
        Stream.concat(
                Text.words(command).stream(),
                Stream.of("--from", Machines.pack(machine, folder.resolve("node.tgz"))))
            .toArray());
  }

  @Test
  void aLaneCannotUseAnUnfitCardAndCanUseItsSibling() throws IOException {
    assertThat(run("lane platform --expect mi300x", hot()).out())
        .contains("not usable", "gpu-overheating", SICK);
    assertThat(run("lane preflight", hot()).out()).contains("Not ready [unfit]", SICK);
    for (String command : List.of("lane platform --expect mi300x", "lane preflight")) {
      assertThat(run(command, hot()).exit()).isEqualTo(1);
      assertThat(run(command, hot().variable("ROCR_VISIBLE_DEVICES", "0")).exit()).isZero();
      assertThat(run(command, set(idle(2), 1, "ras/umc_err_count=ue: 0\nce: 250000")).exit())
          .isZero();
      assertThat(
              run(
                      command
                          + " --config "
                          + Files.writeString(
                              folder.resolve("c.toml"), "fleet.tolerate = ['gpu-overheating']"),
                      hot())
                  .exit())
          .isZero();
    }
  }

  @Test
  void aDesktopsCardIsKeptFromWorkOnlyByAnError() {
    String hang = "amdgpu 0000:03:00.0: amdgpu: ring gfx timeout";
    var usual = new CardVerdicts(FleetPolicy.USUAL, Optional.empty());
    var ofServer =
        new CardVerdicts(
            FleetPolicy.USUAL.withExpectations(Optional.of(1), Optional.empty()), Optional.empty());

    assertThat(usual.judge(Machines.healthy().log(hang).host()).unfit()).isEmpty();
    assertThat(
            List.of(
                usual.judge(idle(2).log(hang).host()).unfit(),
                ofServer.judge(Machines.healthy().log(hang).host()).unfit(),
                usual
                    .judge(
                        Machines.healthy()
                            .log("amdgpu 0000:03:00.0: amdgpu: device lost from bus!")
                            .host())
                    .unfit()))
        .allSatisfy(unfit -> assertThat(unfit).containsOnlyKeys(FakeMachine.address(0)));
  }

  @Test
  void metricsNameTheCardAndHaveBaseUnits() throws IOException {
    String card = "pci=\"" + SICK + "\"";

    assertThat(
            run(
                    "fleet metrics",
                    set(
                        set(hot(), 1, "ras/aca_gfx=ue: 0\nce: 7\nde: 1"),
                        1,
                        InstrumentedNode.withLinks(7)))
                .out())
        .contains(
            "gpuward_gpu_fit{" + card + "} 0.0",
            "gpuward_gpu_fit{pci=\"0000:03:00.0\"} 1.0",
            "gpuward_gpu_finding{id=\"gpu-overheating\"," + card + ",unfit=\"true\"} 1.0",
            "gpuward_finding{id=\"gpu-overheating\",severity=\"error\",unfit=\"true\"} 1.0",
            "gpuward_gpu_temperature_celsius{" + card + "} 38.0",
            "gpuward_gpu_sensor_temperature_celsius{" + card + ",sensor=\"junction\"} 118.0",
            "gpuward_gpu_clock_max_hertz{clock=\"graphics\"," + card + "} 2.1E9",
            "# TYPE gpuward_gpu_errors_total counter",
            "gpuward_gpu_errors_total{block=\"gfx\",kind=\"deferred\"," + card + "} 1.0",
            "gpuward_gpu_energy_joules_total{" + card + "} 3.0",
            "gpuward_gpu_throttled_samples_total{cause=\"thermal\"," + card + "} 25.0",
            "gpuward_gpu_pcie_replays_total{" + card + "} 7.0",
            "gpuward_gpu_retired_pages_limit{" + card + "} 1966.0");
  }

  @Test
  void aCardThatCouldNotBeCheckedIsNotCalledFitBesideASickOne() throws IOException {
    assertThat(run("fleet metrics", hot().unreadable(FakeMachine.gpu(0) + "/aer_dev_fatal")).out())
        .contains("gpuward_gpu_fit{pci=\"" + SICK)
        .doesNotContain("gpuward_gpu_fit{pci=\"0000:03");
  }

  @Test
  void gpusShowsTheReadingsOnlyWhenAsked() throws IOException {
    assertThat(run("gpus --health", hot()).out())
        .contains(
            "Temperatures: edge 38 C, junction 118 C", "Clocks: graphics 132 MHz, memory 1300 MHz");
    assertThat(
            run("gpus --health --json", hot()).json().items("health").getLast().items("readings"))
        .anyMatch(
            reading ->
                reading.get("name").text().equals("retired_pages")
                    && reading.get("value").asLong() == 2);
    assertThat(run("gpus --json", hot()).json().find("health")).isEmpty();
  }

  @Test
  void aSurveyPutsTheOddestNodeFirst() throws IOException {
    List<FakeMachine> nodes =
        List.of(
            busy(1).rocm("7.2.1", "gfx942"),
            busy(1).rocm("7.1.0", "gfx942"),
            idle(1).rocm("7.2.1", "gfx942"),
            busy(1).rocm("7.2.1", "gfx942"),
            set(busy(1), 0, HWMON + "power1_cap=400000000", HWMON + "freq1_input=790000000")
                .rocm("7.2.1", "gfx942")
                .file("/proc/cmdline", "ro iommu=pt"));
    for (int node = 0; node < nodes.size(); node++) {
      Machines.pack(nodes.get(node), folder.resolve("n" + node + ".tgz"));
    }

    assertThat(gpuward("fleet", "survey", folder).out())
        .startsWith(
            """
        5 machines: 5 fit.

        Odd ones out:
          n4: kernel options; power cap of Instinct MI300X; lowest clock under load of Instinct MI300X
          n1: ROCm
        """)
        .contains(
            "3 machines have about 1250 MHz", "n4 has 790 MHz", "n1 has 7.1.0", "n4 has iommu=pt");
  }

  private static FakeMachine silent() {
    return set(idle(2), 1, HWMON + "temp2_input=511000");
  }

  @Test
  void anUnfitCardStaysUnfitUntilItIsKnownToBeFit() {
    var verdicts = new CardVerdicts(FleetPolicy.USUAL, Optional.empty());
    var unfit = new UnfitCards();

    assertThat(unfit.after(verdicts.judge(silent().host()))).isEmpty();
    for (FakeMachine machine : List.of(hot(), silent(), idle(1))) {
      assertThat(unfit.after(verdicts.judge(machine.host())))
          .containsOnlyKeys(FakeMachine.address(1));
    }
    assertThat(unfit.after(verdicts.judge(set(idle(2), 0, HWMON + "temp2_input=511000").host())))
        .isEmpty();
  }

  @Test
  void aLaneSaysThatACardsHealthIsUnknown() throws IOException {
    for (String command : List.of("lane platform --expect mi300x", "lane preflight")) {
      assertThat(run(command, silent()).out())
          .containsIgnoringWhitespaces("the health of " + SICK + " is unknown");
      assertThat(run(command, silent().variable("ROCR_VISIBLE_DEVICES", "0")).out())
          .doesNotContain("health");
      assertThat(run(command, idle(2).log("amdgpu: qcm fence wait loop timeout expired")).out())
          .containsIgnoringWhitespaces("gpu-hang names no card");
    }
  }

  @Test
  void aRecordThatCannotBeReadLeavesEveryCardUnknown() throws IOException {
    var record = new RecordFile(Files.writeString(folder.resolve("health.json"), "{"));

    assertThat(
            new CardVerdicts(FleetPolicy.USUAL, Optional.of(record))
                .judge(idle(2).host())
                .unknown())
        .hasSize(2);
  }

  @Test
  void onlyTheCardThatCannotBeReadLacksAVerdictInTheMetrics() throws IOException {
    FakeMachine machine = set(idle(3), 1, HWMON + "temp2_input=511000");

    for (String celsius : List.of("45000", "118000")) {
      assertThat(run("fleet metrics", set(machine, 2, HWMON + "temp2_input=" + celsius)).out())
          .contains("gpuward_gpu_fit{pci=\"0000:03:00.0\"} 1.0")
          .doesNotContain("gpuward_gpu_fit{pci=\"" + SICK);
    }
  }

  @Test
  void aSurveyNamesTheUnfitCard() throws IOException {
    Machines.pack(hot(), folder.resolve("n0.tgz"));

    assertThat(gpuward("fleet", "survey", folder).out()).contains("n0 (" + SICK + ")");
  }
}
