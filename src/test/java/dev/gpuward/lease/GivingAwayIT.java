package dev.gpuward.lease;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.promises.PinFile;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds, claims, requeued jobs, containers and virtual machines, with real processes. */
class GivingAwayIT {
  private static final String CARD = "root" + FakeMachine.gpu(0);
  private static final String AUDIO = CARD.replaceFirst("0$", "1");

  @TempDir Path folder;
  @AutoClose private Rig rig;

  @BeforeEach
  void serve() throws IOException {
    rig = new Rig(folder);
    FakeMachine.ubuntu()
        .file(FakeMachine.gpu(0) + "/iommu_group/devices/0000:03:00.0", "")
        .file(FakeMachine.gpu(0) + "/iommu_group/devices/0000:03:00.1", "")
        .link(AUDIO.substring("root".length()) + "/driver", "../snd_hda_intel")
        .file(AUDIO.substring("root".length()) + "/vendor", "0x1002")
        .file(AUDIO.substring("root".length()) + "/class", "0x040300")
        .capture()
        .root
        .writeTo(folder.resolve("root"));
    rig.configure(
        "[claim.games]\nsteam = true\nexclude = 'updater'\nlinger = '1s'\n[claim.marker]\nancestor = 'marker'\ngpu = ['card0']\nlinger = '1s'\n");
    rig.serve("--gpu-backend", "amd");
  }

  @AfterEach
  void everyLeaseEnds() {
    rig.awaitNoLeases();
  }

  @Test
  void aHoldMakesAJobSaveItsWorkAndTheJobComesBackAfterIt() throws Exception {
    Rig.Started job =
        rig.run(
                "--gpu card1 --as train --requeue --drain-signal USR1",
                "test -e saved && exit 4; trap 'touch saved; exit 0' USR1; echo training; read x")
            .awaitOutput("training");

    Rig.Started hold =
        rig.start(Rig.GPUWARD, "hold", "--for", "1s")
            .awaitOutput("Holding card0 and card1 for 1 s");
    assertThat(job.process().isAlive()).isTrue();

    assertThat(hold.exit()).isZero();
    assertThat(job.exit()).isEqualTo(4);
    assertThat(job.output()).contains("drained for hold", "queued again");
  }

  @Test
  void stopEndsAHoldAndARequeuedJobForGood() throws Exception {
    Rig.Started hold =
        rig.start(Rig.GPUWARD, "hold", "--gpu", "card0", "--as", "mine").awaitOutput("Holding");
    Rig.Started job = rig.run("--gpu card1 --as again --requeue", "exec sleep 60");
    rig.awaitCommand("again");

    assertThat(rig.ask("stop", "mine").exit() + rig.ask("stop", "again").exit()).isZero();
    assertThat(List.of(hold.exit(), job.exit())).containsExactly(0, 143);
  }

  @Test
  void aSteamGameClearsTheCardsAndAnotherReaperDoesNot() throws Exception {
    Path reaper = Machines.script(folder.resolve("reaper"), "sleep 60; true");
    rig.start(reaper, "song.rpp");
    Rig.Started job = rig.run("--gpu card1 --as render --priority foreground", "exec sleep 60");
    rig.awaitCommand("render");
    // The scan that finds this later program has seen the other reaper too.
    Rig.Started marker = rig.start(Machines.script(folder.resolve("marker"), "sleep 60; true"));
    rig.awaitEvent("marker", "granted");
    marker.process().descendants().forEach(ProcessHandle::destroy);
    assertThat(rig.events("games")).isEmpty();

    Rig.Started game = rig.start(reaper, "SteamLaunch", "AppId=1");
    assertThat(job.exit()).isEqualTo(143);
    Rig.Started next = rig.run("--gpu card1", "echo it-ran").awaitOutput("games keeps the card");

    game.process().descendants().forEach(ProcessHandle::destroy);
    next.awaitOutput("it-ran");
  }

  @Test
  void aContainerIsStoppedByItsRuntimeAndItsRestartPolicyIsWarnedOf() throws Exception {
    Path docker =
        Machines.script(
            folder.resolve("bin/docker"),
            "case $1 in run) trap '' TERM; until [ -e stopped ]; do sleep 0.1; done ;; inspect) echo true "
                + "a".repeat(64)
                + " always ;; stop) echo \"$*\" >stopped ;; esac");
    Rig.Started run =
        rig.start(
                Rig.GPUWARD,
                "run",
                "--gpu",
                "card1",
                "--as",
                "boxed",
                docker,
                "run",
                "--name",
                "box",
                "image")
            .awaitOutput("restart policy is \"always\"");

    assertThat(rig.ask("stop", "boxed").exit()).isZero();
    assertThat(run.exit()).isZero();
    assertThat(folder.resolve("stopped")).hasContent("stop -t 30 -- box");
  }

  @Test
  void aLentCardReturnsOnlyWhenEveryFunctionHasAndAfterRunsOnlyThen() throws Exception {
    String script =
        "echo $GPUWARD_VFIO_DEVICES; ln -sfn ../vfio-pci "
            + CARD
            + "/driver; ln -sfn ../vfio-pci "
            + AUDIO
            + "/driver; exit 5";
    Rig.Started vm =
        rig.start(
                Rig.GPUWARD,
                "vfio",
                "run",
                "--root",
                "root",
                "--gpu",
                "card0",
                "--before",
                "echo before",
                "--after",
                "echo after-ran",
                "--",
                "sh",
                "-c",
                script)
            .awaitOutput("before\n")
            .awaitOutput("0000:03:00.0 0000:03:00.1\n");
    Rig.Started job = rig.run("--gpu card0", "echo it-ran").awaitOutput("card0 is passed through");
    assertThat(rig.ask("vfio", "status", "--root", folder.resolve("root")).out())
        .contains("card0 is passed through.", "card1 cannot be passed through.", "no IOMMU");

    rig.shell("sh", "ln -sfn ../amdgpu " + CARD + "/driver").exit();
    rig.awaitLease(
        "vfio",
        lease ->
            lease
                .find("reason")
                .filter(
                    why ->
                        why.text()
                            .endsWith(
                                "through: 0000:03:00.1 is on vfio-pci, and was on snd_hda_intel"))
                .isPresent());
    assertThat(vm.output() + job.output()).doesNotContain("-ran");

    rig.shell("sh", "ln -sfn ../snd_hda_intel " + AUDIO + "/driver").exit();
    assertThat(vm.exit()).isEqualTo(5);
    assertThat(vm.output()).endsWith("after-ran\n");
    job.awaitOutput("it-ran");
  }

  @Test
  void theSwapBenchmarkTimesEachPhaseWithADaemonOfItsOwn() throws Exception {
    Rig.Started bench =
        rig.shell(
            "sh",
            "$G bench swap --root root --gpu-backend amd --socket none --cycles 1 -o swap --json 2>/dev/null");

    assertThat(bench.exit()).isZero();
    new PinFile().addFields("bench swap", bench.output()).keep("swap.txt");
    List<JsonValue> switches =
        JsonValue.parse("stdout", bench.output().getBytes(UTF_8)).items("switches");
    assertThat(switches)
        .extracting(change -> change.get("start").text())
        .containsExactly("cold", "reloaded");
    assertThat(switches)
        .allMatch(
            change ->
                change.find("grant_ms").isPresent() && change.find("first_token_ms").isEmpty());
  }
}
