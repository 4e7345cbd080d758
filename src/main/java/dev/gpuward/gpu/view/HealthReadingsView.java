package dev.gpuward.gpu.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.health.Measurement;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/** Every health reading of each GPU, for {@code gpus --health}. */
public final class HealthReadingsView {
  private HealthReadingsView() {}

  public static List<JsonObject> json(Inventory inventory) {
    return inventory.all().seen().stream()
        .map(
            gpu -> {
              Listing<Measurement> readings = Measurement.of(gpu.health(), gpu.label());
              return new JsonObject()
                  .put("pci", gpu.pci().ifKnown())
                  .put("readings", readings.seen().stream().map(HealthReadingsView::json).toList())
                  .put("incomplete", readings.whyIncomplete().map(UnknownReason::reason));
            })
        .toList();
  }

  private static JsonObject json(Measurement reading) {
    var labels = new JsonObject();
    for (int at = 0; at < reading.labels().size(); at += 2) {
      labels.put(reading.labels().get(at), reading.labels().get(at + 1));
    }
    return new JsonObject()
        .put("name", reading.kind())
        .put("labels", labels)
        .put("value", reading.value().ifKnown());
  }

  public static void print(Inventory inventory, Screen screen) {
    for (Gpu gpu : inventory.all().seen()) {
      Listing<Measurement> readings = Measurement.of(gpu.health(), gpu.label());
      screen.blank().line(gpu.label());
      var byKind = new LinkedHashMap<Measurement.Kind, List<String>>();
      readings
          .seen()
          .forEach(
              reading ->
                  byKind
                      .computeIfAbsent(reading.kind(), _ -> new ArrayList<>())
                      .add((reading.subject() + " " + figure(reading, screen)).strip()));
      byKind.forEach(
          (kind, values) -> screen.prose(2, title(kind) + ": " + String.join(", ", values)));
      readings
          .whyIncomplete()
          .ifPresent(why -> screen.prose(2, "Not all was read: " + why.reason() + "."));
    }
  }

  private static String title(Measurement.Kind kind) {
    return switch (kind) {
      case SENSOR_TEMPERATURE_CELSIUS -> "Temperatures";
      case TEMPERATURE_LIMIT_CELSIUS -> "Temperature limits";
      case CLOCK_HERTZ -> "Clocks";
      case CLOCK_MAX_HERTZ -> "Highest clocks";
      case THROTTLED -> "Throttled now";
      case THROTTLE_SAMPLES_TOTAL -> "Times checked for throttling";
      case THROTTLED_SAMPLES_TOTAL -> "Times found throttled";
      case POWER_CAP_WATTS -> "Power cap";
      case ENERGY_JOULES_TOTAL -> "Energy used";
      case ERRORS_TOTAL -> "Hardware errors";
      case RETIRED_PAGES -> "Retired pages";
      case RETIRED_PAGES_LIMIT -> "Limit of retired pages";
      case PCIE_TRANSFERS_PER_SECOND -> "PCIe speed";
      case PCIE_POSSIBLE_TRANSFERS_PER_SECOND -> "Highest PCIe speed";
      case PCIE_REPLAYS_TOTAL -> "PCIe replays";
      case PCIE_ERRORS_TOTAL -> "PCIe errors";
      case PEER_LINKS -> "Links to other GPUs";
    };
  }

  private static String figure(Measurement reading, Screen screen) {
    double value = reading.value().ifKnown().orElseThrow().doubleValue();
    return switch (reading.kind()) {
      case SENSOR_TEMPERATURE_CELSIUS, TEMPERATURE_LIMIT_CELSIUS ->
          Math.round(value) + screen.mark(" °C", " C");
      case CLOCK_HERTZ, CLOCK_MAX_HERTZ -> Math.round(value / 1e6) + " MHz";
      case PCIE_TRANSFERS_PER_SECOND, PCIE_POSSIBLE_TRANSFERS_PER_SECOND -> value / 1e9 + " GT/s";
      case POWER_CAP_WATTS -> Math.round(value) + " W";
      case ENERGY_JOULES_TOTAL -> Math.round(value) + " J";
      case THROTTLED -> value > 0 ? "yes" : "no";
      default -> Long.toString(Math.round(value));
    };
  }
}
