package dev.gpuward.fleet.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Samples being gathered. A gauge that is given none is left out. */
public final class Gauges {
  /** One name, and its samples. */
  static final class Gauge {
    private final GaugeSnapshot.Builder builder;

    private Gauge(String name, String help) {
      builder = GaugeSnapshot.builder().name("gpuward_" + name).help(help);
    }

    /** Labels are names and values in turn. */
    void set(Number value, String... labels) {
      builder.dataPoint(
          GaugeSnapshot.GaugeDataPointSnapshot.builder()
              .labels(Labels.of(Arrays.stream(labels).map(Text::safe).toArray(String[]::new)))
              .value(value.doubleValue())
              .build());
    }

    /** Nothing is set unless the value is known. */
    void set(Fact<? extends Number> value, String... labels) {
      value.ifKnown().ifPresent(known -> set(known, labels));
    }
  }

  private final Map<String, Gauge> byName = new HashMap<>();

  Gauge gauge(String name, String help) {
    return byName.computeIfAbsent(name, _ -> new Gauge(name, help));
  }

  public String text() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    byName.values().forEach(gauge -> all.metricSnapshot(gauge.builder.build()));
    var text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, all.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString(UTF_8);
  }
}
