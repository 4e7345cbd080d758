package dev.gpuward.lease.engine;

import dev.gpuward.base.Failure;
import dev.gpuward.lease.core.EngineReport;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Reads whether an engine is busy from its Prometheus gauges. */
final class Metrics {
  private Metrics() {}

  /** The pattern is for the gauges' names. They have a series for each model or worker. */
  static EngineReport load(Http http, String gauges) throws IOException {
    Http.Reply reply = http.get("/metrics");
    if (reply.isMissing()) {
      return EngineReport.SILENT;
    }
    List<Double> counts =
        Pattern.compile(
                "(?m)^(?:"
                    + gauges
                    + ")(?:\\{.*})? +(\\d+(?:\\.\\d+)?(?:e\\+?\\d+)?)(?: \\d+)?\\s*$")
            .matcher(reply.ok().body())
            .results()
            .map(found -> Double.valueOf(found.group(1)))
            .toList();
    if (counts.isEmpty() && !reply.body().contains("# TYPE ")) {
      throw new Failure("its reply is not metrics");
    }
    return counts.isEmpty()
        ? EngineReport.SILENT
        : EngineAdapter.busyIf(counts.stream().anyMatch(count -> count > 0));
  }
}
