package dev.gpuward.lease.view;

import static java.util.stream.Collectors.groupingBy;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.lease.bench.Swap;
import dev.gpuward.lease.bench.Switch;
import dev.gpuward.lease.core.Card;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The times of a swap benchmark. */
public final class SwapView {
  private static final int SWITCHES_FOR_P99 = 200;

  private SwapView() {}

  public static JsonObject json(Swap.Result result, JsonObject into) {
    var summary = new LinkedHashMap<String, Map<Switch.Part, JsonObject>>();
    byStart(result)
        .forEach(
            (start, switches) -> {
              var parts = new EnumMap<Switch.Part, JsonObject>(Switch.Part.class);
              for (Switch.Part part : Switch.Part.values()) {
                parts.put(
                    part,
                    new JsonObject()
                        .put("median", quantile(switches, part, 0.5))
                        .put("p90", quantile(switches, part, 0.9))
                        .put(
                            "p99",
                            switches.size() >= SWITCHES_FOR_P99
                                ? quantile(switches, part, 0.99)
                                : Optional.empty()));
              }
              summary.put(start, parts);
            });
    return into.put("largest_ram_drop_bytes", result.largestRamDrop())
        .put("summary", summary)
        .put("switches", result.switches().stream().map(SwapView::json).toList());
  }

  private static JsonObject json(Switch change) {
    JsonObject json =
        new JsonObject()
            .put("to", change.to())
            .put("start", change.start())
            .put("vram_after_drain_bytes", change.vramAfterDrain());
    for (Switch.Part part : Switch.Part.values()) {
      json.put(part.toString(), Optional.ofNullable(change.millis().get(part)));
    }
    return json;
  }

  public static Screen text(Swap.Result result, Card card, Screen screen) {
    screen.headline(
        Screen.Tone.STRONG,
        "A switch on "
            + card.label()
            + " takes "
            + cell(quantile(result.switches(), Switch.Part.TOTAL, 0.5))
            + ", of which gpuward's own share is "
            + cell(quantile(result.switches(), Switch.Part.GRANT, 0.5))
            + ".");
    byStart(result)
        .forEach(
            (start, switches) -> {
              boolean hasP99 = switches.size() >= SWITCHES_FOR_P99;
              var table =
                  new Table(
                          (start + ", " + Text.count(switches.size(), "time"))
                              .toUpperCase(Locale.ROOT),
                          "MEDIAN",
                          "P90",
                          hasP99 ? "P99" : "")
                      .alignRight("MEDIAN", "P90", "P99");
              for (Switch.Part part : Switch.Part.values()) {
                table.add(
                    List.of(
                        part.title,
                        cell(quantile(switches, part, 0.5)),
                        cell(quantile(switches, part, 0.9)),
                        hasP99 ? cell(quantile(switches, part, 0.99)) : ""));
              }
              table.print(screen.blank());
            });
    List<Long> after =
        result.switches().stream().flatMap(change -> change.vramAfterDrain().stream()).toList();
    return screen
        .blank()
        .prose(
            0,
            (after.isEmpty()
                    ? "The card cannot be watched closely without NVML, so the driver's time is in gpuward's. "
                    : "VRAM in use after the first drain: "
                        + Sizes.format(after.getFirst())
                        + "; after the last: "
                        + Sizes.format(after.getLast())
                        + ". ")
                + "Largest drop in available RAM: "
                + result.largestRamDrop().map(Sizes::format).orElse("unknown")
                + ".");
  }

  private static Map<String, List<Switch>> byStart(Swap.Result result) {
    return result.switches().stream()
        .collect(groupingBy(Switch::start, TreeMap::new, Collectors.toList()));
  }

  private static Optional<Double> quantile(List<Switch> switches, Switch.Part part, double share) {
    List<Double> times =
        switches.stream()
            .flatMap(change -> Stream.ofNullable(change.millis().get(part)))
            .sorted()
            .toList();
    return times.isEmpty()
        ? Optional.empty()
        : Optional.of(times.get((int) Math.ceil(share * times.size()) - 1));
  }

  private static String cell(Optional<Double> millis) {
    return millis
        .map(
            time ->
                time < 1000
                    ? String.format(Locale.ROOT, "%.1f ms", time)
                    : String.format(Locale.ROOT, "%.2f s", time / 1000))
        .orElse("-");
  }
}
