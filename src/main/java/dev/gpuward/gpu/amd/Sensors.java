package dev.gpuward.gpu.amd;

import dev.gpuward.gpu.PciDevice;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.UnknownReason;
import java.util.function.Supplier;

/**
 * An AMD card's load, temperature and power. Reading one wakes a card, so a sleeper is not asked.
 */
final class Sensors {
  private final Host host;
  private final PciDevice device;

  Sensors(Host host, PciDevice device) {
    this.host = host;
    this.device = device;
  }

  Fact<Long> busyPercent() {
    return ifAwake(() -> device.number("gpu_busy_percent"));
  }

  /** The edge sensor, or the junction's on cards that have no edge sensor. */
  Fact<Double> celsius() {
    return monitor("temp1_input", "temp2_input").map(milli -> milli / 1e3);
  }

  Fact<Double> watts() {
    return monitor("power1_average", "power1_input").map(micro -> micro / 1e6);
  }

  private Fact<Long> monitor(String file, String otherFile) {
    return ifAwake(
        () ->
            host.list(device.folder().resolve("hwmon"), "hwmon*")
                .findAny()
                .flatMap(
                    folder ->
                        host.number(folder.resolve(file))
                            .or(() -> host.number(folder.resolve(otherFile)))));
  }

  private Fact<Long> ifAwake(Supplier<Fact<Long>> sensor) {
    if (!device.isSafeToAsk()) {
      return Fact.unknown(
          device
              .asleep()
              .whyUnknown()
              .orElse(UnknownReason.unavailable("the card is asleep, and reading would wake it")),
          device.asleep().source());
    }
    Fact<Long> reading = sensor.get();
    // These files are open to all: the driver refuses only while the card sleeps or resets.
    return reading.isRefused()
        ? Fact.unknown(
            UnknownReason.unavailable("the card is asleep or resetting"), reading.source())
        : reading;
  }
}
