package dev.gpuward.cli;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.doctor.ServerCases.server;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetCommandTest {
  private static final String COUNTER = FakeMachine.gpu(0) + "/ras/umc_err_count";

  @TempDir Path folder;

  private Run fleet(String action, FakeMachine machine, Object... more) throws IOException {
    Path capture = Machines.pack(machine, folder.resolve("node.tar.gz"));
    return gpuward(
        Stream.concat(Stream.of("fleet", action, "--from", capture), Stream.of(more)).toArray());
  }

  private Path config(String table) throws IOException {
    return Files.writeString(folder.resolve("config.toml"), "[fleet]\n" + table);
  }

  @Test
  void checkPrintsOneShortAsciiLineWithTheIdFirst() throws IOException {
    Run run =
        fleet(
            "check",
            server(1)
                .file(COUNTER, "ue: 1")
                .file(FakeMachine.gpu(0) + "/product_name", "Café\033[2J\nX"));

    assertThat(run.out()).matches("ras-errors: [ -~]{1,68}\n");
    assertThat(run.exit()).isEqualTo(1);
    assertThat(fleet("check", server(1)).exit()).isZero();
    assertThat(fleet("check", Machines.ubuntu()).exit()).isEqualTo(2);
    assertThat(fleet("check", Machines.ubuntu(), "--expect-gpus", 0).exit()).isZero();
  }

  @Test
  void ourOwnFailureIsUnknownAndSaysSoOnStdout() {
    Run run = gpuward("fleet", "check", "--from", "/nowhere");

    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.out()).startsWith("unknown: ").hasLineCount(1);
  }

  @Test
  void aSiteChangesTheTableAndAFlagOverridesTheSite() throws IOException {
    FakeMachine machine =
        server(2).file(COUNTER, "ue: 1").file(FakeMachine.gpu(1) + "/vbios_version", "113-B");
    Path site = config("expect_gpus = 8\ntolerate = ['ras-errors']\nunfit = ['firmware-differs']");

    assertThat(fleet("check", machine, "--config", site).out())
        .startsWith("gpus-missing,firmware-differs: ");
    assertThat(
            fleet(
                    "check",
                    machine,
                    "--config",
                    site,
                    "--expect-gpus",
                    2,
                    "--tolerate",
                    "firmware-differs")
                .exit())
        .isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "expect_gpu = 8|expect_gpus",
        "expect_gpus = -1|line 2",
        "since = 60|line 2",
        "tolerate = ['ras-error']|Did you mean ras-errors"
      })
  void aMistakeInTheConfigIsNamed(String line, String cause) throws IOException {
    fleet("labels", server(1), "--config", config(line)).isRefused(cause);
  }

  @Test
  void wrongUsageIsNamed() throws IOException {
    gpuward("fleet", "metric").isRefused("Did you mean metrics");
    fleet("metrics", server(1), "--listen", "localhost").isRefused("is not a port, or HOST:PORT");
    fleet("metrics", server(1), "-o", folder).isRefused("not a plain file");
    fleet("metrics", server(1), "--unfit", "gpu-hang", "--tolerate", "gpu-hang").isRefused("both");
    gpuward("doctor", "--demo", "--expect-gpus", "many").isRefused("needs a number of GPUs");
  }

  @Test
  void metricsLeaveOutWhatIsUnknown() throws IOException {
    FakeMachine machine =
        server(2)
            .unreadable(COUNTER)
            .file(FakeMachine.gpu(0) + "/power/runtime_status", "suspended");

    assertThat(fleet("metrics", machine).out())
        .contains("gpuward_gpu_temperature_celsius{pci=\"0000:04:00.0\"} 38.0\n")
        .contains("gpuward_gpu_uncorrectable_errors{pci=\"0000:04:00.0\"} 0.0\n")
        .contains("gpuward_check_undecided{id=\"ras-errors\"} 1.0\n")
        .doesNotContain("celsius{pci=\"0000:03", "errors{pci=\"0000:03")
        .doesNotContain("gpuward_node_fit", "gpuward_gpu_bad_pages", "gpuward_leases");
  }

  @Test
  void aFindingOnTwoCardsIsOneSeriesAndAUsersFaultIsNotUnfit() throws IOException {
    FakeMachine machine =
        server(2)
            .file(COUNTER, "ue: 1")
            .file(FakeMachine.gpu(1) + "/ras/gfx_err_count", "ue: 3")
            .rocmTorch("gfx942")
            .outsideRenderGroup();

    assertThat(
            fleet("metrics", machine)
                .out()
                .lines()
                .filter(line -> line.matches("gpuward_(finding|node).*")))
        .containsExactly(
            "gpuward_finding{id=\"ras-errors\",severity=\"error\",unfit=\"true\"} 1.0",
            "gpuward_finding{id=\"render-group\",severity=\"error\",unfit=\"false\"} 1.0",
            "gpuward_node_fit 0.0");
  }

  @Test
  void aReaderOfTheOldFileNeverSeesHalfOfTheNew() throws IOException {
    Path file =
        Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("g.prom"), "old");

    try (InputStream open = Files.newInputStream(file)) {
      assertThat(fleet("metrics", server(1), "-o", file).out()).isEmpty();
      assertThat(open).hasContent("old");
    }
    assertThat(file).content().contains("gpuward_node_fit 1.0");
    assertThat(Files.getPosixFilePermissions(file)).contains(PosixFilePermission.OTHERS_READ);
    assertThat(folder.resolve("out")).isDirectoryNotContaining("glob:**.tmp");
  }

  @Test
  void labelsAreValidWhateverACardIsCalled() throws IOException {
    FakeMachine machine =
        server(1).file(FakeMachine.gpu(0) + "/product_name", "(Ünï) a/b\nc=d " + "x_".repeat(50));
    String word = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";

    assertThat(fleet("labels", machine).out().lines().filter(line -> !line.startsWith("#")))
        .anyMatch(line -> line.contains("product=n-a-b-c-d-x_"))
        .allMatch(line -> line.matches("feature\\.node\\.kubernetes\\.io/" + word + "=" + word));
  }

  @Test
  void healthLabelsExpireAndMixedCardsShareNoProduct() throws IOException {
    assertThat(fleet("labels", server(1).with(Model.RX_7900_XTX).file(COUNTER, "ue: 1")).out())
        .containsSubsequence(
            "count=2",
            "has-gfx942=true",
            "has-gfx1100=true",
            "# +expiry-time=2",
            "health=unfit",
            "fault.ras-errors=true")
        .doesNotContain("product", "gpuward.gfx");
  }

  @Test
  void gresHasALineForEachPartitionAndNoneForADeadCard() throws IOException {
    FakeMachine machine =
        server(2)
            .withDead(Model.MI300X)
            .file(FakeMachine.gpu(1) + "/current_compute_partition", "DPX")
            .file(
                "/sys/class/kfd/kfd/topology/nodes/3/properties",
                "simd_count 96\ndrm_render_minor 130\nlocation_id "
                    + (FakeMachine.address(1).location() + 1));

    assertThat(fleet("slurm", machine, "--node", "n1").out())
        .isEqualTo(
            """
            # In slurm.conf: GresTypes=gpu, and on the node's line Gres=gpu:mi300x:1,gpu:mi300x_dpx:2
            # Left out: Instinct MI300X at 0000:05:00.0; it is not up.
            NodeName=n1 Name=gpu Type=mi300x File=/dev/dri/renderD128 Flags=amd_gpu_env
            NodeName=n1 Name=gpu Type=mi300x_dpx File=/dev/dri/renderD129 Flags=amd_gpu_env
            NodeName=n1 Name=gpu Type=mi300x_dpx File=/dev/dri/renderD130 Flags=amd_gpu_env
            """);
    fleet("slurm", server(2).unreadable("/sys/class/kfd/kfd/topology/nodes/2/properties"))
        .isRefused("withheld");
  }

  @Test
  void onlyOneNodeIsEverDrainedAndNeverForAnothersFault() throws IOException {
    for (String name : List.of("ALL", "n[1-9]", "a,b", "")) {
      fleet("slurm", server(1), "--node", name).isRefused("not the name of one Slurm node");
    }
    Run.with(Map.of("SLURMD_NODENAME", "n1"), "", "fleet", "slurm", "--health-check", "--demo")
        .isRefused("say with --node");
  }

  @Test
  void aPartitionWhoseModeCannotBeReadGetsNoMadeUpType() throws IOException {
    FakeMachine machine =
        server(1)
            .file(
                "/sys/class/kfd/kfd/topology/nodes/2/properties",
                "simd_count 96\ndrm_render_minor 130\nlocation_id "
                    + (FakeMachine.address(0).location() + 1))
            .file(FakeMachine.gpu(0) + "/current_compute_partition", "DPX")
            .unreadable(FakeMachine.gpu(0) + "/current_compute_partition");

    fleet("slurm", machine).isRefused("current_compute_partition may not be read");
  }

  @Test
  void smallGraphicsAreNeitherGresNorCounted() throws IOException {
    FakeMachine machine = Machines.ubuntu().with(Model.RAPHAEL);

    fleet("slurm", machine).isRefused("integrated graphics aside");
    assertThat(fleet("labels", machine).out()).contains("count=0", "health=unknown");
  }

  @Test
  void aTerminalHasTheWholeLine() {
    String path = "/nowhere" + "/deeper".repeat(12);
    System.setProperty("gpuward.terminal", "24 80");
    try {
      assertThat(Run.with(Map.of("TERM", "xterm"), "", "fleet", "check", "--from", path).err())
          .contains(path);
    } finally {
      System.clearProperty("gpuward.terminal");
    }
  }

  @Test
  void theHealthScriptPassesOnItsArguments() throws Exception {
    String script = Files.readString(Path.of("deploy/slurm/gpuward-health.sh"));
    Path copy =
        Files.writeString(
            folder.resolve("health.sh"), script.replace("/opt/gpuward/bin/gpuward", "echo"));

    assertThat(Machines.exec("/bin/sh", copy, "--dry-run").stdout()).endsWith(" --dry-run\n");
  }
}
