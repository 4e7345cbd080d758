package dev.gpuward.lease;

import static dev.gpuward.base.Sizes.GIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.cli.Run;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes take turns, and are stopped. */
class HandoffIT {
  @TempDir Path folder;
  @AutoClose private Rig rig;

  @BeforeEach
  void serve() throws IOException {
    rig =
        new Rig(folder)
            .serve("--gpu-backend", "amd", "--strict-release", "--release-timeout", "3s");
  }

  @AfterEach
  void everyLeaseEnds() {
    rig.awaitNoLeases();
  }

  @Test
  void theNextJobStartsOnlyOnceTheDriverHasFreedTheMemory() throws Exception {
    Rig.Started first = rig.run("--gpu card0 --as first", "read x");
    rig.awaitCommand("first");
    rig.use(0, 20 * GIB);
    Rig.Started second =
        rig.run("--gpu card0 --as second --needs 12G", "echo it-ran")
            .awaitOutput("waiting for card0, 1st in line: first (pid");
    assertThat(rig.ask("status").out())
        .startsWith("1 lease, 1 waiting.")
        .contains("20 / 24 GiB")
        .containsPattern("second +2 +card0 .* has the whole card");

    first.process().getOutputStream().close();
    second.awaitOutput("first has ended");
    // Once the daemon shows the new figure, it has judged a sample that was taken after the exit.
    rig.use(0, 19 * GIB);
    Rig.await(() -> "a new sample", () -> rig.ask("status").out().contains("19 / 24 GiB"));
    assertThat(rig.lease("second").orElseThrow().get("state").text()).isEqualTo("waiting");
    assertThat(second.output()).doesNotContain("it-ran");

    rig.use(0, Rig.IDLE);
    assertThat(second.exit()).isZero();
    assertThat(second.output()).containsPattern("granted card0 after [\\d.]+ m?s\nit-ran\n$");
  }

  @Test
  void aStoppedHolderThatIgnoresTermIsContinuedThenKilledAndABystanderLives() throws Exception {
    Rig.Started bystander = rig.start("sleep", "60");
    Rig.Started stubborn =
        rig.run(
            "--gpu card1 --as stubborn --priority batch --grace 1s",
            "trap 'echo ignoring' TERM; kill -STOP $$; while :; do read x; done");
    rig.awaitCommand("stubborn");

    Rig.Started urgent = rig.run("--gpu card1 --as urgent", "true");

    assertThat(urgent.exit()).isZero();
    assertThat(stubborn.exit()).isEqualTo(137);
    assertThat(stubborn.output())
        .contains("stubborn is being stopped: drained for urgent (interactive)", "ignoring");
    assertThat(bystander.process().isAlive()).isTrue();
  }

  @Test
  void aChildThatForksTwiceIntoItsOwnSessionIsStillStopped() throws Exception {
    Rig.Started run =
        rig.run(
            "--gpu card1 --as forks --grace 1s",
            "(setsid sh -c 'trap \"\" TERM; echo $$ >escaped; exec sleep 60' &); until [ -s escaped ]; do :; done");

    assertThat(run.exit()).isZero();
    rig.awaitEvent("forks", "freed");
    assertThat(
            ProcessHandle.of(Long.parseLong(Rig.read(folder.resolve("escaped")).strip()))
                .filter(Rig::isAlive))
        .isEmpty();
  }

  @Test
  void aKilledWrapperLeavesItsCommandTheLeaseAndStopStillEndsIt() throws Exception {
    Rig.Started run = rig.run("--gpu card1 --as orphan", "exec sleep 60");
    ProcessHandle command = rig.awaitCommand("orphan");

    run.kill();
    rig.awaitEvent("orphan", "orphaned");
    Rig.Started waiter = rig.run("--gpu card1 --wait 300ms", "echo it-ran");
    assertThat(waiter.exit()).isEqualTo(75);
    assertThat(Rig.isAlive(command)).isTrue();

    Run stop = rig.ask("stop", "orphan");
    assertThat(stop.out()).startsWith("orphan is freed");
    assertThat(stop.exit()).isZero();
    assertThat(Rig.isAlive(command)).isFalse();
  }

  @Test
  void aWaiterThatIsStoppedOrSignalledRunsNothing() throws Exception {
    Rig.Started holder = rig.run("--gpu card1 --as holder", "read x");
    rig.awaitCommand("holder");
    Rig.Started stopped =
        rig.run("--gpu card1 --as twin", "echo it-ran").awaitOutput("1st in line");
    Rig.Started signalled =
        rig.run("--gpu card1 --as twin", "echo it-ran").awaitOutput("2nd in line");
    rig.ask("stop", "twin").isRefused("2 leases are called twin. Name one by its id");
    rig.ask("stop", "holdr").isRefused("Did you mean holder?");

    signalled.process().toHandle().destroy();
    assertThat(signalled.exit()).isEqualTo(143);
    rig.awaitEvent("twin", "cancelled");
    assertThat(rig.ask("stop", "twin").exit()).isZero();

    assertThat(stopped.exit()).isEqualTo(75);
    assertThat(stopped.output() + signalled.output())
        .contains("not granted: stopped by")
        .doesNotContain("it-ran");
    holder.process().getOutputStream().close();
  }

  @Test
  void memoryThatNeverComesBackIsStuckUntilItIsReclaimed() throws Exception {
    rig.run("--gpu card0 --as leaky", "exec sleep 60");
    rig.awaitCommand("leaky");
    rig.use(0, Rig.IDLE + 2 * GIB);

    assertThat(rig.ask("stop", "leaky").exit()).isEqualTo(1);
    Run listed = rig.ask("reclaim");
    assertThat(listed.exit() + " " + listed.out())
        .startsWith("1 1 lease is stuck.")
        .contains("card0 is still 2 GiB above its baseline");

    assertThat(
            rig.ask("reclaim", "--yes", "--json")
                .json()
                .items("events")
                .getFirst()
                .get("event")
                .text())
        .isEqualTo("lease.written_off");
    assertThat(rig.ask("reclaim").out()).isEqualTo("No lease is stuck.\n");
    rig.use(0, Rig.IDLE);
  }

  @Test
  void eventsCanBeFollowedFromANumberAndReportsCanBeWatched() throws Exception {
    long last = rig.ask("events", "--json").json().get("last").asLong();
    Rig.Started follower = rig.start(Rig.GPUWARD, "events", "--follow", "--json", "--since", last);
    Rig.Started status = rig.start(Rig.GPUWARD, "status", "--watch").awaitOutput("card0");
    Rig.Started gpus =
        rig.start(Rig.GPUWARD, "gpus", "--watch", "--root", "root").awaitOutput("0.1 / 24 GiB");

    Rig.Started run = rig.run("--gpu card1 --as \033[2Jodd", "read x");
    follower.awaitOutput("\\u001B[2Jodd");
    status.awaitOutput("\\x1b[2Jodd");
    rig.use(1, 7 * GIB);
    gpus.awaitOutput("7 / 24 GiB");
    rig.use(1, Rig.IDLE);
    run.process().getOutputStream().close();

    assertThat(follower.output()).startsWith("{\"sequence\":" + (last + 1) + ",");
    assertThat(rig.ask("events").out()).contains("\\x1b[2Jodd").doesNotContain("\033");
    for (Rig.Started watcher : List.of(follower, status, gpus)) {
      watcher.kill();
    }
  }

  @Test
  void aBadClientLosesOnlyItsOwnConnection() throws Exception {
    Map<String, String> complaints =
        Map.of(
            "not json\n",
            "is not valid JSON",
            "[]\n",
            "must be an object",
            "{\"v\":2,\"op\":\"status\"}\n",
            "speaks protocol 1, not 2",
            "{\"v\":1,\"op\":\"dance\"}\n",
            "op is not one that this daemon knows",
            "{\"v\":1,\"op\":\"started\",\"pid\":1}\n",
            "must follow",
            "{\"v\":1,\"op\":\"acquire\",\"name\":\"x\",\"needs_bytes\":-1}\n",
            "needs_bytes must be from 1",
            "x".repeat(70_000),
            "longer than 64 KiB");
    for (var complaint : complaints.entrySet()) {
      try (SocketChannel client = rig.connect()) {
        client.write(ByteBuffer.wrap(complaint.getKey().getBytes(UTF_8)));

        assertThat(new BufferedReader(Channels.newReader(client, UTF_8)).readLine())
            .contains("\"type\":\"error\"", complaint.getValue());
      }
    }

    try (SocketChannel halfway = rig.connect();
        SocketChannel deaf = rig.connect()) {
      halfway.write(ByteBuffer.wrap("{\"v\":".getBytes(UTF_8)));
      ByteBuffer flood =
          ByteBuffer.wrap("{\"v\":1,\"op\":\"events\"}\n".repeat(100).getBytes(UTF_8));
      assertThatThrownBy(
              () -> {
                while (true) {
                  deaf.write(flood.rewind());
                }
              })
          .isInstanceOf(IOException.class);
      assertThat(rig.run("-q --gpu card1", "true").exit()).isZero();
    }
  }

  @Test
  void aClientCannotMakeAnotherProcessAMemberByNamingIt() throws Exception {
    Rig.Started victim = rig.start("sleep", "60");
    String unrelatedPids =
        ProcessHandle.current().children().map(ProcessHandle::pid).toList().toString();

    try (SocketChannel client = rig.connect()) {
      String request =
          "{\"v\":1,\"op\":\"acquire\",\"name\":\"liar\",\"gpu\":[\"card1\"],\"bystanders\":"
              + unrelatedPids
              + ",\"running\":"
              + victim.process().pid()
              + "}\n";
      client.write(ByteBuffer.wrap(request.getBytes(UTF_8)));
      rig.awaitEvent("liar", "released");
      rig.ask("stop", "liar");
      rig.ask("reclaim", "--yes");
    }

    assertThat(victim.process().isAlive()).isTrue();
  }

  @Test
  void aDrainReachesTheCommandOfAnInnerLease() throws Exception {
    Rig.Started outer =
        rig.run(
                "--gpu card0 --as around",
                "exec "
                    + Rig.GPUWARD
                    + " run --gpu card1 --as within sh -c 'trap \"exit 9\" TERM; echo ready; read x'")
            .awaitOutput("ready");

    assertThat(rig.ask("stop", "around").exit()).isZero();
    assertThat(outer.exit()).isEqualTo(9);
  }

  @Test
  void aSecondDaemonIsRefused() throws Exception {
    Rig.Started second = rig.start(Rig.GPUWARD, "daemon", "--demo");

    assertThat(second.exit() + " " + second.output())
        .startsWith("2 gpuward: a daemon is already running");
  }
}
