package dev.gpuward.lease.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.lease.MockEngine;
import dev.gpuward.lease.Rig;
import dev.gpuward.lease.Web;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.front.Front;
import dev.gpuward.lease.front.Gate;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EngineMonitorTest {
  private final List<EngineReport> reports = new CopyOnWriteArrayList<EngineReport>();
  private final List<String> warnings = new CopyOnWriteArrayList<String>();
  private final EngineMonitor.Listener listener =
      new EngineMonitor.Listener() {
        @Override
        public void report(EngineReport report, long step) {
          reports.add(report);
        }

        @Override
        public void warn(String words) {
          warnings.add(words);
        }

        @Override
        public void abandon(String why) {
          warnings.add(why);
        }
      };

  @Test
  void anEngineWhoseUnloadAlwaysFailsStaysUnresponsiveSoThatItsLimitCanRunOut() throws Exception {
    try (var mock = new MockEngine(0, Optional.empty())) {
      mock.replies.put("POST /api/generate", "500");
      var http = new Http(mock.url(), Optional.empty());
      try (var _ =
          new EngineMonitor(
                  new Engine(new OllamaAdapter.Kind(), http, new OllamaAdapter(http), 60_000),
                  Gate.unfronted(),
                  new EngineMonitor.Step(Stage.YIELDING, 1),
                  listener)
              .start()) {
        Rig.await(
            () -> "four tries",
            () -> mock.calls.stream().filter(call -> call.startsWith("POST")).count() >= 4);
      }
    }

    assertThat(reports).containsExactly(EngineReport.BUSY, EngineReport.UNRESPONSIVE);
    assertThat(warnings).containsExactly("it counts as busy, since it answers 500");
  }

  @Test
  void anOllamaThatHoldsMemoryAndListsNoModelIsLoadingAndIsNotCut() throws Exception {
    try (var mock = new MockEngine(0, Optional.empty())) {
      mock.load(false);
      var http = new Http(mock.url(), Optional.empty());
      var engine = new Engine(new OllamaAdapter.Kind(), http, new OllamaAdapter(http), 60_000);
      try (var monitor =
          new EngineMonitor(
                  engine,
                  Gate.unfronted(),
                  new EngineMonitor.Step(Stage.YIELDING, 1, true),
                  listener)
              .start()) {
        Rig.await(
            () -> "several looks",
            () -> mock.calls.size() >= 6 || reports.contains(EngineReport.DONE));
        assertThat(reports).containsExactly(EngineReport.BUSY);

        monitor.follow(new EngineMonitor.Step(Stage.YIELDING, 1, false));

        Rig.await(() -> "the boundary", () -> reports.contains(EngineReport.DONE));
      }
    }
  }

  @Test
  void anSglangThatCannotShowItIsIdleIsNotParkedWithoutAFront() throws Exception {
    try (var mock = new MockEngine(0, Optional.empty())) {
      mock.replies.put("GET /get_load", "404");
      var http = new Http(mock.url(), Optional.empty());
      var engine = new Engine(new SglangAdapter.Kind(), http, new SglangAdapter(http), 60_000);
      try (var _ =
          new EngineMonitor(
                  engine, Gate.unfronted(), new EngineMonitor.Step(Stage.PARKING, 1), listener)
              .start()) {
        Rig.await(() -> "an answer", () -> !reports.isEmpty());
      }

      assertThat(reports).containsExactly(EngineReport.FAILED);
      assertThat(mock.isLoaded).isTrue();
    }
  }

  @Test
  void aPullDelaysAStopAndNotAPark() throws Exception {
    var gate = new Gate(true, () -> {});
    int front = Web.freePort();
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var mock = new MockEngine(0, Optional.empty());
        var neverAnswering = new ServerSocket(0, 1, loopback);
        var _ =
            new Front(Front.parse("--front", Integer.toString(front)), 60_000)
                .listen("ollama", gate, EngineKinds.routes(new OllamaAdapter.Kind(), ""), _ -> {});
        var client = new Socket(loopback, front)) {
      gate.leadTo(
          new Gate.Upstream(
              new InetSocketAddress(loopback, neverAnswering.getLocalPort()), Optional::empty));
      gate.set(Gate.Opening.OPEN);
      client.getOutputStream().write("POST /api/pull HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      Rig.await(() -> "the pull", () -> !gate.isEmpty());
      var http = new Http(mock.url(), Optional.empty());
      var engine = new Engine(new OllamaAdapter.Kind(), http, new OllamaAdapter(http), 60_000);

      try (var monitor =
          new EngineMonitor(engine, gate, new EngineMonitor.Step(Stage.YIELDING, 1), listener)
              .start()) {
        Rig.await(
            () -> "several looks",
            () -> mock.calls.size() >= 6 || reports.contains(EngineReport.DONE));
        assertThat(reports).doesNotContain(EngineReport.DONE);

        monitor.follow(new EngineMonitor.Step(Stage.YIELDING, 1, false, true));

        Rig.await(() -> "the boundary", () -> reports.contains(EngineReport.DONE));
      }
    }
  }
}
