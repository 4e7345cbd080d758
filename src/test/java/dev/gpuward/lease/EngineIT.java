package dev.gpuward.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Engines as real processes, behind fronts and adopted. */
class EngineIT {
  @TempDir Path folder;
  @AutoClose private Rig rig;

  @BeforeEach
  void prepare() throws IOException {
    rig = new Rig(folder);
  }

  private List<String> mock(int port) {
    return List.of(
        System.getProperty("java.home") + "/bin/java",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        Path.of("target/test-classes").toAbsolutePath()
            + ":"
            + Path.of("target/classes").toAbsolutePath(),
        MockEngine.class.getName(),
        Integer.toString(port),
        rig.usedFile(0).toString());
  }

  @Test
  void anEntryIsWokenByARequestFinishesItParksAndResumesAndItsKeyShowsNowhere() throws Exception {
    int front = Web.freePort();
    int port = Web.freePort();
    rig.configure(
        """
        [run.chat]
        command = %s
        env = { GPUWARD_ENGINE_KEY = "%s" }
        engine = "vllm"
        engine_url = "http://127.0.0.1:%d"
        gpu = "card0"
        park = true
        front = %d
        """
            .formatted(
                mock(port).stream().map(word -> "'" + word + "'").toList(),
                MockEngine.KEY,
                port,
                front));
    rig.serve("--gpu-backend", "amd");
    Rig.Started chat =
        rig.start(Rig.GPUWARD, "run", "chat")
            .awaitOutput("chat is vllm at")
            .awaitOutput("listening");
    assertThat(Web.call(front, "/health", "")).startsWith("200");
    assertThat(rig.status().items("leases")).isEmpty();

    CompletableFuture<String> slow = Web.later(front, "/v1/completions", "30");
    rig.awaitEvent("chat", "ready");
    Rig.Started job = rig.run("--gpu card0 --as job", "read x");
    rig.awaitCommand("job");
    assertThat(slow)
        .isCompletedWithValueMatching(
            reply -> reply.contains("data: 29") && reply.endsWith("[DONE]"));
    assertThat(rig.lease("chat").orElseThrow().get("state").text())
        .as(chat.output())
        .isEqualTo("parked");

    assertThat(Web.call(front, "/v1/models", "")).isEqualTo("200 {}");
    CompletableFuture<String> next = Web.later(front, "/v1/completions", "1");
    rig.awaitState("chat", "waiting");
    job.process().getOutputStream().close();
    assertThat(next.get()).isEqualTo("200 data: 0\n\ndata: [DONE]");

    assertThat(rig.run("--gpu card0", "true").exit()).isZero();
    assertThat(rig.ask("resume", "chat").out()).isEqualTo("chat is ready.\n");
    assertThat(rig.ask("stop", "chat").exit()).isZero();
    chat.exit();
    assertThat(
            rig.ask("status", "--json").out()
                + rig.ask("events", "--json").out()
                + rig.ask("config", "check").out()
                + rig.daemon.output()
                + chat.output()
                + Rig.read(rig.journal()))
        .contains("lease.resumed")
        .doesNotContain(MockEngine.KEY);
  }

  @Test
  void anEngineThatDiesOrHangsWhileLoadingSaysSoAndFreesTheCard() throws Exception {
    rig.serve("--gpu-backend", "amd");
    for (var failure :
        Map.of(
                "exit 3",
                "it exited with code 3 while loading",
                "exec sleep 60",
                "was not ready at http://127.0.0.1:1 after 1 s: nothing listens there")
            .entrySet()) {
      int front = Web.freePort();
      Rig.Started engine =
          rig.run(
                  "--gpu card0 --engine vllm --engine-url http://127.0.0.1:1 --load-timeout 1s --front "
                      + front,
                  failure.getKey())
              .awaitOutput("listening");

      assertThat(Web.call(front, "/v1/completions", "1"))
          .startsWith("503")
          .contains(failure.getValue());
      assertThat(engine.output()).contains(failure.getValue());
      assertThat(rig.run("--gpu card0 --as next", "true").exit()).isZero();
    }
  }

  @Test
  void aFrontNeverPassesRequestsToAnotherServerOnItsEnginesPort() throws Exception {
    try (var stranger = new MockEngine(0, Optional.empty())) {
      int front = Web.freePort();
      rig.run("--engine vllm --engine-url " + stranger.url() + " --front " + front, "read x")
          .awaitOutput("listening");

      assertThat(Web.call(front, "/v1/completions", "1"))
          .startsWith("503")
          .contains("something else already listens");
      assertThat(stranger.calls).isEmpty();
    }
  }

  @Test
  void aLookAtAStoppedEngineTakesNoCardFromABatchJob() throws Exception {
    rig.serve("--gpu-backend", "amd");
    int front = Web.freePort();
    rig.run("--gpu card0 --as batch --priority batch", "read x");
    rig.run("--gpu card0 --engine-url http://127.0.0.1:1 --front " + front, "read x")
        .awaitOutput("listening");
    rig.awaitCommand("batch");

    assertThat(Web.call(front, "/v1/models", ""))
        .startsWith("503")
        .contains("another program has the card");
    assertThat(rig.events("batch")).doesNotContain("draining");
  }

  /** Leaves the engine unloaded, the daemon with the idle card's figure, and no lease. */
  private void adopt(MockEngine ollama) throws Exception {
    ollama.load(false);
    rig.configure(
        "[adopt.ollama]\nengine = 'ollama'\nengine_url = '"
            + ollama.url()
            + "'\ngpu = 'card0'\nexe = 'sleep'\ncommand_line = '6077'\n");
    rig.serve("--gpu-backend", "amd");
    assertThat(rig.run("--gpu card0", "true").exit()).isZero();
    rig.awaitNoLeases();
  }

  @Test
  void anAdoptedEngineIsUnloadedAfterItsRequestsAndNeverSignalled() throws Exception {
    try (var ollama = new MockEngine(0, Optional.of(rig.usedFile(0)))) {
      Rig.Started server = rig.start("sleep", "6077");
      adopt(ollama);

      ollama.load(true);
      ollama.running.set(1);
      rig.awaitLease("ollama", lease -> lease.items("members").size() == 1);
      Rig.Started job =
          rig.run("--gpu card0", "echo it-ran").awaitOutput("ollama is finishing its requests");
      assertThat(ollama.isLoaded).isTrue();

      ollama.running.set(0);
      job.awaitOutput("it-ran");
      assertThat(rig.events("ollama")).endsWith("unloaded", "freed");
      assertThat(server.process().isAlive()).isTrue();
      rig.awaitNoLeases();

      ollama.load(true);
      rig.awaitState("ollama", "active");
      ollama.close();
      ollama.load(false);
      rig.awaitNoLeases();
    }
  }

  @Test
  void anAdoptedEngineThatLoadsOntoAnothersCardIsUnloadedAgain() throws Exception {
    try (var ollama = new MockEngine(0, Optional.of(rig.usedFile(0)))) {
      adopt(ollama);
      rig.run("--gpu card0 --as job", "read x");
      rig.awaitCommand("job");

      ollama.load(true);

      rig.awaitEvent("ollama", "freed");
      assertThat(ollama.isLoaded).isFalse();
      assertThat(rig.events("job")).doesNotContain("draining");
    }
  }

  @Test
  @Tag("programs")
  void twoRealLlamaServersTradeACardAndNoStreamIsCut() throws Exception {
    rig.serve("--gpu-backend", "amd");

    Trade.Result result = Trade.run(rig, Tools.folder("llama").resolve("bin/llama-server"), 20);

    assertThat(result.broken()).isEmpty();
    assertThat(result.whole()).isGreaterThan(20);
  }
}
