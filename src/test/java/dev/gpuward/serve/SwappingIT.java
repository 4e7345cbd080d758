package dev.gpuward.serve;

import static dev.gpuward.serve.ServeRig.entry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.cli.Run;
import dev.gpuward.lease.Rig;
import dev.gpuward.lease.Web;
import dev.gpuward.os.Self;
import dev.gpuward.os.Signal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When `serve` loads and unloads its engines. */
class SwappingIT {
  @TempDir Path folder;
  @AutoClose private ServeRig server;
  private Rig rig;

  @BeforeEach
  void prepare() throws IOException {
    server = new ServeRig(folder);
    rig = server.rig;
  }

  private void use(String... models) {
    for (String model : models) {
      long began = Self.now();
      assertThat(server.ask(model)).startsWith("200 " + model + "\n");
      // An engine that was idle before still seems so, until its monitor has seen the request.
      Rig.await(() -> model + " idle again", () -> server.isIdleSince(model, began));
    }
  }

  private List<String> states(String... names) {
    return Stream.of(names).map(server::state).toList();
  }

  private static String text(InputStream response) throws IOException {
    return new String(response.readAllBytes(), UTF_8);
  }

  @Test
  void modelsThatFitStayTogetherAndOnlyTheLeastRecentlyUsedGivesWay() throws Exception {
    server
        .withDaemon()
        .start(
            entry("a", "needs = '9G'") + entry("b", "needs = '9G'") + entry("c", "needs = '9G'"));
    assertThat(server.call("/v1/models", "") + server.call("/api/tags", "")).contains("\"c\"");
    assertThat(rig.ask("status").out()).containsPattern("No leases(?s).*\nb +stopped");

    use("a", "b", "a");
    assertThat(states("a", "b", "c")).containsExactly("idle", "idle", "stopped");
    use("c");

    assertThat(states("a", "b", "c")).containsExactly("idle", "stopped", "idle");
    assertThat(rig.events("a")).doesNotContain("draining");
  }

  @Test
  void aModelWithoutNeedsSharesTheCardOnceItsPeakIsKnown() throws Exception {
    server.withDaemon().start(entry("a") + entry("b", "needs = '2G'"));
    use("a");
    assertThat(
            rig.awaitLease("a", lease -> lease.find("vram_bytes").isPresent()).find("needs_bytes"))
        .isEmpty();
    assertThat(rig.ask("unload", "a").exit()).isZero();

    use("a", "b");

    assertThat(states("a", "b")).containsExactly("idle", "idle");
  }

  @Test
  void aBusyModelKeepsItsTurnAndAnotherStillGetsOne() throws Exception {
    rig.environment.put("GPUWARD_MIN_TURN", "2s");
    server.withDaemon().start(entry("a", "needs = '20G'") + entry("b", "needs = '20G'"));
    InputStream running = server.beginSlowRequest("a");
    CompletableFuture<String> other = CompletableFuture.supplyAsync(() -> server.ask("b"));
    server.awaitState("b", "waiting");

    // This request comes after b's, and is answered before it without a swap.
    assertThat(server.ask("a")).startsWith("200 a\n");
    rig.awaitEvent("a", "draining");
    server.awaitState("a", "draining");
    assertThat(other).isNotDone();
    server.finishSlowRequests();

    assertThat(text(running)).endsWith("\"}");
    assertThat(other.get()).startsWith("200 b\n");
    assertThat(rig.events("a")).containsOnlyOnce("granted");
  }

  @Test
  void aParkedModelResumesInItsTurnAndCanBeUnloaded() throws Exception {
    server.withDaemon().start(entry("a", "park = true", "park_with = 'true'"));
    use("a");
    Rig.Started job = rig.run("--as job", "read x");
    server.awaitState("a", "parked");
    rig.awaitCommand("job");
    Rig.Started earlier = rig.run("--as earlier", "read x");
    rig.awaitState("earlier", "waiting");
    CompletableFuture<String> next = CompletableFuture.supplyAsync(() -> server.ask("a"));
    rig.awaitState("a", "waiting");

    job.process().getOutputStream().close();
    rig.awaitCommand("earlier");
    assertThat(next).isNotDone();
    earlier.process().getOutputStream().close();

    assertThat(next.get()).startsWith("200 a\n");
    rig.run("--as last", "read x");
    server.awaitState("a", "parked");
    assertThat(rig.ask("unload", "a").out()).startsWith("a is unloaded");
    assertThat(rig.lease("a")).isEmpty();
  }

  @Test
  void unloadAndTtlCutNoRequestAndLeaveTheModelReadyToWake() throws Exception {
    server
        .withDaemon()
        .start(entry("a", "needs = '1G'") + entry("b", "needs = '1G'", "ttl = '300ms'"));
    InputStream first = server.beginSlowRequest("a");
    InputStream second = server.beginSlowRequest("b");
    Rig.Started unload = rig.start(Rig.GPUWARD, "unload", "a").awaitOutput("waiting");
    assertThat(states("a", "b")).containsExactly("draining", "busy");

    server.finishSlowRequests();

    assertThat(List.of(text(first), text(second))).allMatch(body -> body.endsWith("\"}"));
    assertThat(unload.exit()).isZero();
    assertThat(rig.lease("a")).isEmpty();
    server.awaitState("b", "stopped");
    assertThat(rig.ask("unload", "a").out()).isEqualTo("a was not loaded.\n");
    assertThat(rig.ask("unload", "aa").err()).contains("there is no engine or model aa");
    use("a");
    assertThat(rig.ask("stop", "a").exit()).isZero();
    use("a");
    assertThat(rig.ask("logs", "a").out()).contains("a sees card GPU-0000000000000001");
  }

  @Test
  void withoutADaemonOnlyOneModelIsLoadedAndAKilledServerLeavesNoneBehind() throws Exception {
    server.start(entry("a") + entry("b")).serve.awaitOutput("one engine is loaded at a time");
    use("a", "b");
    assertThat(states("a", "b")).containsExactly("stopped", "idle");
    assertThat(rig.ask("status").out()).containsPattern("\nb +idle");
    assertThat(server.serve.output()).doesNotContain("earlier peaks");
    List<ProcessHandle> left =
        server.serve.process().descendants().map(child -> rig.own(child.pid())).toList();

    server.serve.kill();

    assertThat(left).isNotEmpty();
    Rig.await(() -> "the engine to end", () -> left.stream().noneMatch(Rig::isAlive));
  }

  @Test
  void aRequestDuringAHoldIsToldWhoHasTheCardAndUntilWhen() throws Exception {
    server.withDaemon().start(entry("a"));
    rig.start(Rig.GPUWARD, "hold", "--as", "game", "--for", "1h");
    rig.awaitState("game", "active");

    assertThat(List.of(server.call("/upstream/a/metrics", ""), server.ask("a"), server.ask("a")))
        .allSatisfy(
            reply ->
                assertThat(reply)
                    .startsWith("503")
                    .containsPattern("game .* holds card0 until \\d\\d:\\d\\d .*in (59 min|1 h)"));
    server.awaitState("a", "stopped");
  }

  @Test
  void anEngineThatFailsToStartShowsItsLastLinesAndIsNotStartedInALoop() throws Exception {
    server
        .withDaemon()
        .start(
            """
            [run.bad]
            models = ['bad']
            command = ['sh', '-c', 'echo ${PORT} >> starts; echo no such tensor >&2; exit 3']
            [run.typo]
            models = ['typo']
            command = ['lama-server', '--port', '${PORT}']
            """);

    for (int i = 0; i < 10; i++) {
      assertThat(server.ask("bad")).startsWith("503").contains("code 3", "no such tensor");
    }

    assertThat(Files.readAllLines(folder.resolve("starts"))).hasSizeBetween(1, 2);
    assertThat(server.ask("typo")).contains("cannot run lama-server: it is not in PATH");
    assertThat(rig.ask("status").out()).contains("bad did not start", "gpuward logs bad");
    assertThat(rig.ask("logs", "typo").out()).contains("cannot run lama-server");
  }

  @Test
  void aChangedConfigCutsNoRequestAndABrokenOneChangesNothing() throws Exception {
    String kept = entry("kept", "needs = '1G'");
    server.withDaemon().start(kept + entry("a", "needs = '1G'"));
    use("kept");
    InputStream running = server.beginSlowRequest("a");

    rig.configure(
        kept + "aliases = ['also']\n" + entry("a", "needs = '1G'").replace("'a', '$", "'new', '$"));
    server.serve.awaitOutput("the config has changed");
    CompletableFuture<String> next = CompletableFuture.supplyAsync(() -> server.ask("a"));
    server.finishSlowRequests();

    assertThat(text(running)).startsWith("a\n").endsWith("\"}");
    assertThat(next.get()).startsWith("200 new\n");
    rig.configure(kept + "[run.a\n");
    server.serve.awaitOutput("the old one stays");
    assertThat(server.ask("also")).startsWith("200 kept\n");
    assertThat(rig.events("kept")).containsOnlyOnce("granted");
    assertThat(rig.ask("status").out()).contains("still uses its old config", "line 5");
  }

  @Test
  void aSuspendedFrontDoesNotHoldUpTheUnloadingOfAnotherEngine() throws Exception {
    server.withDaemon().start(entry("a"));
    use("a");
    Rig.Started front =
        rig.run("--as asleep --front " + Web.freePort() + " --engine ollama", "sleep 60");
    Rig.await(front::output, () -> rig.ask("status").out().contains("asleep"));

    Signal.STOP.sendTo((int) front.process().pid());

    assertThat(rig.ask("unload", "a").out()).startsWith("a is unloaded");
    Run all = rig.ask("unload", "--all");
    assertThat(all.err()).contains("no answer came from pid " + front.process().pid());
    assertThat(all.exit()).isEqualTo(2);
  }

  @Test
  void aFrontMayChangeItsHostAndKeepItsPort() throws Exception {
    int front = Web.freePort();
    rig.environment.put("GPUWARD_API_KEY", "secret");
    server.start(entry("a", "front = " + front));

    rig.configure(entry("a", "front = '0.0.0.0:" + front + "'"));

    server.serve.awaitOutput("the config has changed");
    assertThat(server.call("http://127.0.0.2:" + front + "/", "")).startsWith("401");
  }

  @Test
  void aSignalLetsTheRunningRequestFinishAndFreesTheCard() throws Exception {
    server.withDaemon().start(entry("a"));
    InputStream running = server.beginSlowRequest("a");

    server.serve.process().toHandle().destroy();
    server.serve.awaitOutput("stopping after");
    server.finishSlowRequests();

    assertThat(text(running)).endsWith("\"}");
    assertThat(server.serve.exit()).isZero();
    rig.awaitNoLeases();
  }

  @Test
  void loadedModelsKeepTheirOwnLeasesWhenTheDaemonIsStartedAgain() throws Exception {
    server.withDaemon().start(entry("a", "needs = '9G'") + entry("b", "needs = '9G'"));
    use("a", "b");

    rig.daemon.kill();
    use("a");
    server.withDaemon();

    rig.awaitEvent("a", "reattached");
    rig.awaitEvent("b", "reattached");
    assertThat(rig.run("--as job", "true").exit()).isZero();
    assertThat(states("a", "b")).containsExactly("stopped", "stopped");
  }
}
