package dev.gpuward.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The daemon or a wrapper is killed. */
class CrashIT {
  @TempDir Path folder;
  @AutoClose private Rig rig;

  @BeforeEach
  void prepare() throws IOException {
    rig = new Rig(folder);
  }

  @Test
  void aRestartKeepsHoldersAndPlacesAndATornJournalIsReportedAndSurvived() throws Exception {
    rig.serve("--gpu-backend", "amd");
    Rig.Started holder = rig.run("--gpu card0,card1 --as holder --pinned", "read x");
    ProcessHandle command = rig.awaitCommand("holder");
    Rig.Started first =
        rig.run("--gpu card0 --as first", "echo first >>order").awaitOutput("1st in line");
    Rig.Started second =
        rig.run("--gpu card0 --as second", "echo second >>order").awaitOutput("2nd in line");
    long id = rig.lease("holder").orElseThrow().get("id").asLong();

    rig.daemon.kill();
    first.awaitOutput("the daemon has gone");
    Files.writeString(rig.journal(), "{\"leases\":[{\"id\"", StandardOpenOption.APPEND);
    rig.serveAgain().daemon.awaitOutput("is damaged: line");
    rig.awaitEvent("holder", "reattached");

    JsonValue restored = rig.lease("holder").orElseThrow();
    assertThat(List.of(restored.get("id").asLong(), restored.get("pid").asLong()))
        .containsExactly(id, command.pid());
    assertThat(restored.isSet("pinned")).isTrue();
    assertThat(restored.items("cards")).hasSize(2);
    assertThat(folder.resolve("order")).doesNotExist();

    holder.process().getOutputStream().close();
    assertThat(first.exit() + second.exit()).isZero();
    assertThat(folder.resolve("order")).hasContent("first\nsecond");
  }

  @Test
  void aHoldThatANewDaemonRefusesEndsAndDoesNotSeemToGoOn() throws Exception {
    rig.serve("--gpu-backend", "amd");
    Rig.Started hold = rig.start(Rig.GPUWARD, "hold", "--gpu", "card1").awaitOutput("Holding");

    rig.daemon.kill();
    rig.serve("--gpu-backend", "amd", "--gpu", FakeMachine.address(0));

    assertThat(hold.exit()).isEqualTo(2);
    assertThat(hold.output()).contains("the daemon has no GPU");
  }

  @Test
  void withNoDaemonTheCommandRunsAndIsCountedOnceOneAppears() throws Exception {
    Rig.Started early =
        rig.run("-q --gpu card0 --as early", "echo card=${ROCR_VISIBLE_DEVICES-any}; read x")
            .awaitOutput("card=any");
    assertThat(early.output())
        .contains(
            "runs without a lease, and --gpu is not applied. Start one with `gpuward daemon`.");
    rig.ask("status").isRefused("no daemon is running");

    rig.serve("--gpu-backend", "amd");
    Rig.Started later = rig.run("--gpu card0", "echo it-ran").awaitOutput("early (pid");

    early.process().getOutputStream().close();
    later.awaitOutput("it-ran");
  }

  @Test
  void killsAtAnyMomentNeverLetTwoJobsShareACard() throws Exception {
    rig.serve("--gpu-backend", "amd");
    assertThat(rig.run("--gpu card0", "true").exit()).isZero();
    var random = new Random(6);
    var wrappers = new ArrayList<Rig.Started>();
    for (int i = 0; i < 12; i++) {
      wrappers.add(
          rig.run(
              "--gpu card0 --fail-closed --as job" + i,
              "echo in >>turns; sleep 0.3; echo out >>turns"));
    }
    Rig.await(
        () -> "all to have asked",
        () -> IntStream.range(0, 12).allMatch(i -> !rig.events("job" + i).isEmpty()));

    // A waiter that is killed never runs, so only half may be, however slow the machine is.
    int kills = 0;
    while (wrappers.stream().anyMatch(wrapper -> wrapper.process().isAlive())) {
      Thread.sleep(random.nextInt(900));
      if (random.nextBoolean()) {
        rig.daemon.kill();
        rig.serveAgain();
        Thread.sleep(1000);
      } else if (kills++ < 6) {
        rig.status().items("leases").stream()
            .findFirst()
            .flatMap(lease -> ProcessHandle.of(lease.get("client_pid").asLong()))
            .ifPresent(ProcessHandle::destroyForcibly);
      }
    }
    rig.awaitNoLeases();

    assertThat(Rig.read(folder.resolve("turns")))
        .as(() -> rig.ask("events").out())
        .matches("(in\nout\n){6,12}");
  }

  @Test
  @Tag("programs")
  void aCommandWhoseWrapperDiedBeforeNamingItKeepsTheLeaseAndIsNeverSignalled() throws Exception {
    rig.serve("--gpu-backend", "amd");
    String client =
        """
        import json, os, socket
        daemon = socket.socket(socket.AF_UNIX)
        daemon.connect("gpuward/daemon.sock")
        daemon.sendall(b'{"v":1,"op":"acquire","name":"unnamed","gpu":["card0"],"grace_ms":0}\\n')
        next(line for line in daemon.makefile() if json.loads(line)["type"] == "granted")
        os.write(1, b"%d" % os.posix_spawn("/bin/sleep", ["sleep", "60"], {}))
        os._exit(0)
        """;
    Rig.Started dying = rig.start("setsid", "python3", "-c", client);
    assertThat(dying.exit()).as(dying.output()).isZero();
    ProcessHandle command = rig.own(Long.parseLong(dying.output()));

    rig.awaitLease(
        "unnamed", lease -> lease.isSet("orphaned") && lease.items("members").size() == 1);
    assertThat(rig.run("--gpu card0 --wait 300ms", "true").exit()).isEqualTo(75);

    command.destroy();
    rig.awaitEvent("unnamed", "freed");
  }

  /**
   * A killed wrapper loses its children a moment before it counts as gone. This client stays in
   * that state: its command has another parent, and only its main thread has exited.
   */
  @Test
  @Tag("programs")
  void aCommandWhoseWrapperIsKilledAsItNamesItKeepsTheLease() throws Exception {
    rig.serve("--gpu-backend", "amd");
    String client =
        """
        import ctypes, json, os, socket, subprocess, threading, time
        daemon = socket.socket(socket.AF_UNIX)
        daemon.connect("gpuward/daemon.sock")
        replies = map(json.loads, daemon.makefile())
        daemon.sendall(b'{"v":1,"op":"acquire","name":"killed","gpu":["card0"]}\\n')
        next(reply for reply in replies if reply["type"] == "granted")
        command = int(subprocess.check_output("sleep 60 >/dev/null & echo $!", shell=True))

        def finish():
            while ") Z" not in open("/proc/self/stat").read():
                time.sleep(0.01)
            daemon.sendall(b'{"v":1,"op":"started","pid":%d}\\n{"v":1,"op":"status"}\\n' % command)
            next(reply for reply in replies if reply["type"] == "status")
            os.write(1, b"%d" % command)
            os._exit(0)

        threading.Thread(target=finish).start()
        ctypes.CDLL(None).pthread_exit(None)
        """;
    Rig.Started dying = rig.start("setsid", "python3", "-c", client);
    assertThat(dying.exit()).as(dying.output()).isZero();
    ProcessHandle command = rig.own(Long.parseLong(dying.output()));

    assertThat(rig.run("--gpu card0 --wait 500ms", "true").exit()).isEqualTo(75);

    command.destroy();
    rig.awaitEvent("killed", "freed");
  }

  /** The command kills its wrapper at once, and then has another process group or parent. */
  @ParameterizedTest
  @Tag("programs")
  @ValueSource(
      strings = {
        "$G run --gpu card0 -- sh job setsid",
        "$G run --gpu card1 -- sh -c '$G run --gpu card0 -- sh job; read x'",
        "unshare --map-root-user --pid --fork --mount-proc sh -c '$G run --gpu card0 -- sh job; read x'"
      })
  void aCommandThatOutlivesItsWrapperFromTheStartKeepsTheLease(String script) throws Exception {
    rig.serve("--gpu-backend", "amd");
    Files.writeString(
        folder.resolve("job"),
        "kill -9 $PPID; exec $1 sh -c 'touch started; while test -e started; do sleep 0.1; done'");
    rig.shell("sh", script);
    Rig.await(() -> "the command", () -> Files.exists(folder.resolve("started")));

    assertThat(rig.run("--gpu card0 --wait 500ms", "true").exit()).isEqualTo(75);

    Files.delete(folder.resolve("started"));
    assertThat(rig.run("--gpu card0", "true").exit()).isZero();
  }

  /** A program that may be run but not read is hidden, just as one that changes its user is. */
  @ParameterizedTest
  @Tag("programs")
  @ValueSource(strings = {"./hidden job", "sh -c 'sleep 1.5; exec ./hidden job'"})
  void aCommandThatProcHidesKeepsItsLease(String command) throws Exception {
    Files.writeString(
        folder.resolve("job"), "touch started; while test -e started; do sleep 0.1; done");
    Files.writeString(
        folder.resolve("script"),
        """
        install -m 111 /bin/sh hidden
        $G daemon --demo --min-turn 0 >daemon.log 2>&1 &
        until $G status >/dev/null 2>&1; do sleep 0.1; done
        $G run -q --gpu card0 --priority batch --grace 100ms -- %s &
        until test -e started; do sleep 0.1; done
        $G run -q --gpu card0 --wait 3s -- true
        echo "while it runs: $?"
        rm started
        $G run -q --gpu card0 -- true
        echo "afterwards: $?"
        """
            .formatted(command));

    Rig.Started contained =
        rig.shell(
            "sh",
            "exec unshare --map-root-user --pid --fork --kill-child --mount sh -c '"
                + "mount -t proc -o hidepid=ptraceable proc /proc"
                + " && exec setpriv --bounding-set -all sh script'");

    assertThat(contained.exit()).as(contained.output()).isZero();
    assertThat(contained.output()).contains("while it runs: 75", "afterwards: 0");
  }

  @Test
  @Tag("programs")
  void nothingIsRunWhereProcBelongsToAnotherPidNamespace() throws Exception {
    Rig.Started contained =
        rig.shell("sh", "exec unshare --map-root-user --pid --fork $G run -- echo it-ran");

    assertThat(contained.exit()).isEqualTo(125);
    assertThat(contained.output())
        .startsWith("gpuward: /proc belongs to another pid namespace")
        .doesNotContain("it-ran");
  }

  @Test
  @Tag("programs")
  void aQueueInAnotherPidNamespaceCanCancelItsJob() throws Exception {
    rig.serve("--gpu-backend", "amd");
    Files.writeString(
        folder.resolve("script"),
        """
        $G submit -- sh -c 'touch started; exec sleep 60'
        until test -e started; do sleep 0.1; done
        $G jobs cancel 1; $G jobs
        """);

    Rig.Started contained =
        rig.shell("sh", "unshare --map-root-user --pid --fork --mount-proc sh -e script");

    assertThat(contained.exit()).as(contained.output()).isZero();
    assertThat(contained.output()).contains("cancelled");
  }

  @Test
  @Tag("programs")
  void aJobInAnotherPidNamespaceIsFollowedAlsoThroughARestart() throws Exception {
    rig.serve("--gpu-backend", "amd");
    Rig.Started contained =
        rig.shell(
            "sh",
            "exec unshare --map-root-user --pid --fork --mount-proc"
                + " $G run --gpu card0 --as job -- sh -c 'read x; exit 7'");
    ProcessHandle command = rig.awaitCommand("job");
    assertThat(contained.process().descendants()).contains(command);

    rig.daemon.kill();
    Files.delete(rig.journal());
    rig.serveAgain();

    assertThat(rig.awaitCommand("job")).isEqualTo(command);
    contained.process().getOutputStream().close();
    assertThat(contained.exit()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWorkerThatOutlivesItsCommandDoesNotEscapeThroughACrash(boolean daemonDies)
      throws Exception {
    rig.serve("--gpu-backend", "amd");
    Rig.Started run =
        rig.start(
            "setsid",
            Rig.GPUWARD,
            "run",
            "--gpu",
            "card0",
            "--as",
            "job",
            "sh",
            "-c",
            "until [ -e go ]; do sleep 0.1; done; sleep 60 & echo $! >worker");
    rig.awaitCommand("job");

    (daemonDies ? rig.daemon : run).kill();
    Files.writeString(folder.resolve("go"), "");
    Rig.await(() -> "the worker", () -> folder.resolve("worker").toFile().length() > 0);
    long worker = Long.parseLong(Rig.read(folder.resolve("worker")).strip());

    if (daemonDies) {
      assertThat(run.exit()).isZero();
      assertThat(ProcessHandle.of(worker).filter(Rig::isAlive)).isEmpty();
    } else {
      rig.own(worker);
      assertThat(rig.awaitState("job", "releasing").items("members"))
          .extracting(JsonValue::asLong)
          .contains(worker);
    }
  }

  @Test
  void aDaemonWhoseSocketIsRemovedMakesWay() throws Exception {
    rig.serve("--gpu-backend", "amd");

    Files.delete(folder.resolve("gpuward/daemon.sock"));

    assertThat(rig.daemon.exit() + rig.daemon.output()).startsWith("2").contains("was removed");
  }

  @Test
  void aJournalThatCannotBeWrittenIsReportedAndLeasesGoOn() throws Exception {
    Files.writeString(folder.resolve("state"), "in the way");
    rig.serve("--gpu-backend", "amd");

    assertThat(rig.run("--gpu card0", "true").exit()).isZero();
    assertThat(rig.daemon.output()).containsOnlyOnce("cannot write the journal");
    assertThat(rig.ask("status").out()).contains("The journal cannot be written");
  }

  @Test
  void theDemoIsMarkedAndItsDriverLags() throws Exception {
    rig.start(Rig.GPUWARD, "daemon", "--demo").awaitOutput("serving the simulated card0 and card1");
    rig.run("--gpu card0 --as job", "exec sleep 60");
    rig.awaitLease("job", lease -> lease.find("vram_bytes").isPresent());

    assertThat(rig.ask("status").out()).startsWith("1 lease. These cards are simulated.");
    assertThat(rig.ask("stop", "job").out())
        .contains("baseline")
        .containsPattern("after \\d(\\.\\d)? s");
  }
}
