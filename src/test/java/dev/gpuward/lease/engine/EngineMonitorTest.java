package dev.gpuward.lease.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.lease.MockEngine;
import dev.gpuward.lease.Rig;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.front.Gate;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EngineMonitorTest {
  @Test
  void anEngineWhoseUnloadAlwaysFailsStaysUnresponsiveSoThatItsLimitCanRunOut() throws Exception {
    var reports = new CopyOnWriteArrayList<EngineReport>();
    var warnings = new CopyOnWriteArrayList<String>();
    var listener =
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
}
