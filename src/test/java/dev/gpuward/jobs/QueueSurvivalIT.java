package dev.gpuward.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Database;
import dev.gpuward.base.JsonValue;
import dev.gpuward.jobs.store.JobStore;
import dev.gpuward.lease.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** No job is lost or started twice, whatever dies. */
class QueueSurvivalIT {
  @TempDir Path folder;
  @AutoClose private QueueRig queue;
  private Rig rig;

  @BeforeEach
  void prepare() throws IOException {
    queue = new QueueRig(folder);
    rig = queue.rig;
  }

  /** -Dqueue.seed=N kills at other moments. */
  @Test
  @Timeout(600)
  void eachOfFiftyJobsRunsOnceOrIsInterruptedWhileProcessesAreKilled() throws Exception {
    var random = new Random(Long.getLong("queue.seed", 1));
    rig.serve("--gpu-backend", "amd");
    queue.submitEach(
        "--needs 5G",
        IntStream.rangeClosed(1, 50)
            .mapToObj(i -> "echo " + i + " >>starts; sleep 0.5; echo " + i + " >>ends"));

    var kills = new ArrayList<String>();
    while (kills.size() < 15) {
      // Each kill comes a seeded time after a seeded number of jobs have started.
      queue.awaitLines("starts", 2 * kills.size() + random.nextInt(2));
      Thread.sleep(random.nextInt(400));
      String victim =
          List.of("runner", "wrapper", "runner", "wrapper", "daemon").get(kills.size() % 5);
      if (victim.equals("daemon")) {
        rig.daemon.kill();
        rig.serveAgain();
      } else {
        rig.background("Main jobs " + victim).forEach(ProcessHandle::destroyForcibly);
      }
      kills.add(victim);
    }
    rig.ask("jobs", "wait");

    List<String> starts = queue.lines("starts");
    assertThat(starts).doesNotHaveDuplicates();
    assertThat(queue.states()).hasSize(50).containsOnly("done", "interrupted");
    for (JsonValue job : queue.jobs()) {
      if (job.get("state").text().equals("done")) {
        assertThat(queue.lines("ends")).contains(Long.toString(job.get("id").asLong()));
      }
    }
    assertThat(queue.states().subList(40, 50)).containsOnly("done");
  }

  @Test
  void afterARebootOnlyAJobThatAskedForItRunsAgain() throws Exception {
    rig.serve("--gpu-backend", "amd");
    String script = "echo $GPUWARD_JOB_ID >>starts; test -e rebooted || exec sleep 60";
    queue.submit("", script);
    queue.submit("--requeue", script);
    queue.submit("", script);
    queue.awaitLines("starts", 2);

    rig.killQueue();
    try (var database = Database.open(queue.folder().database(), JobStore.FORMAT, "")) {
      database.update("UPDATE jobs SET boot = 'an earlier boot'");
    }
    Files.createFile(folder.resolve("rebooted"));

    // The killed runner may hold its lock for a moment longer.
    assertThat(queue.awaitState(1, "interrupted").get("reason").text())
        .isEqualTo("the machine was restarted");
    rig.ask("jobs", "wait");
    assertThat(queue.states()).containsExactly("interrupted", "done", "done");
    assertThat(queue.lines("starts")).containsExactly("1", "2", "2", "3");
  }

  @Test
  void aJobWhoseWrapperIsKilledRunsForAsLongAsItsCommandAndAShutdownIsNoFailure() throws Exception {
    rig.serve("--gpu-backend", "amd");
    queue.submit("--requeue --as orphan", "echo 1 >>starts; exec sleep 60");
    rig.awaitCommand("orphan");
    rig.background("Main jobs wrapper").forEach(ProcessHandle::destroyForcibly);
    long second = queue.submit("--as second", "exec sleep 60");
    rig.awaitCommand("second");

    rig.background("Main jobs wrapper").forEach(ProcessHandle::destroy);

    assertThat(queue.awaitState(second, "interrupted").get("reason").text()).contains("shutdown");
    assertThat(queue.job(1).get("state").text()).isEqualTo("running");
    assertThat(rig.ask("jobs", "cancel", "1").out()).isEqualTo("Cancelled job 1.\n");
    assertThat(queue.lines("starts")).hasSize(1);
  }

  @Test
  void theFirstSubmitStartsADaemonAndTheRunnerStartsAnotherWhenThatDies() throws Exception {
    // The launcher is a script that sends the daemon to simulated cards.
    Path launcher = folder.resolve("gpuward.sh");
    Machines.script(
        launcher,
        "[ \"$1\" != daemon ] || set -- \"$@\" --demo\n"
            + "cd "
            + folder
            + "\nexec "
            + folder
            + "/image/bin/gpuward \"$@\"");
    Files.createDirectories(folder.resolve("image/bin"));
    for (String part : List.of("lib", "runtime")) {
      Files.createSymbolicLink(
          folder.resolve("image/" + part), Path.of("target/gpuward", part).toAbsolutePath());
    }
    Machines.script(
        folder.resolve("image/bin/gpuward"),
        Files.readString(Path.of(Rig.GPUWARD))
            .replace("launcher=\"$self\"", "launcher=" + launcher));

    Rig.Started submit =
        rig.start(
            launcher,
            "submit",
            "--gpus",
            "2",
            "--",
            "sh",
            "-c",
            "until test -e go; do sleep 0.1; done");
    assertThat(submit.exit() + submit.output())
        .startsWith("0gpuward: started a daemon")
        .endsWith("\n1\n");
    assertThat(rig.start(launcher, "submit", "--", "true").exit()).isZero();
    rig.awaitCommand("sh");
    rig.own(rig.status().get("daemon_pid").asLong()).destroyForcibly();
    Files.createFile(folder.resolve("go"));

    queue.awaitState(2, "done");
    assertThat(queue.states()).containsOnly("done");
  }

  @Test
  void aCancelWithoutADaemonSaysWhyItWaitsAndIsCarriedOutByTheNext() throws Exception {
    rig.serve("--gpu-backend", "amd");
    queue.submit("", "exec sleep 60");
    rig.awaitCommand("sh");
    Files.createFile(
        Files.createDirectories(folder.resolve("config/systemd/user")).resolve("gpuward.service"));
    ProcessHandle daemon = rig.own(rig.status().get("daemon_pid").asLong());
    daemon.destroy();
    Rig.await(() -> "the daemon to end", () -> !daemon.isAlive());

    Rig.Started cancel = rig.start(Rig.GPUWARD, "jobs", "cancel", "1");

    cancel.awaitOutput("only a daemon can stop it");
    rig.serve("--gpu-backend", "amd");
    assertThat(cancel.exit() + cancel.output()).startsWith("0").endsWith("Cancelled job 1.\n");
  }

  @Test
  void noSecondDaemonIsStartedBesideAnInstalledService() throws Exception {
    Files.createFile(
        Files.createDirectories(folder.resolve("config/systemd/user")).resolve("gpuward.service"));

    Rig.Started submit = rig.shell("sh", "$G submit -- true");

    assertThat(submit.exit()).isEqualTo(2);
    assertThat(submit.output()).contains("systemctl --user start gpuward");
  }

  @Test
  @Tag("programs")
  void aFullDiskRefusesANewJobAndLosesNoOldOne() throws Exception {
    rig.serve("--gpu-backend", "amd");
    String script =
        """
        mkdir small; mount -t tmpfs -o size=300k none small; export XDG_STATE_HOME=$PWD/small
        $G submit --gpus 2 -- sh -c 'touch started; until test -e go; do sleep 0.1; done'
        $G submit -- true
        until test -e started; do sleep 0.1; done
        cat /dev/zero >small/filler 2>/dev/null
        $G submit -- true; echo "exit $?"
        touch go; sleep 2; $G jobs
        rm small/filler; $G jobs wait; echo "all done $?"; $G jobs
        """;

    Rig.Started shell =
        rig.start(
            "unshare",
            "--map-current-user",
            "--keep-caps",
            "--mount",
            "env",
            "G=" + Rig.GPUWARD,
            "sh",
            "-c",
            script);

    assertThat(shell.exit()).isZero();
    assertThat(shell.output())
        .contains("the disk is full", "exit 2", "queued", "all done 0")
        .doesNotContain(" 3  true");
  }
}
