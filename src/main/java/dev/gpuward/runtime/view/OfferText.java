package dev.gpuward.runtime.view;

import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.host.Gap;
import dev.gpuward.runtime.Device;
import dev.gpuward.runtime.Offer;
import dev.gpuward.runtime.Reply;
import java.util.List;

/** runtime devices, for people. */
public final class OfferText {
  private OfferText() {}

  public static void print(Screen screen, Offer offer) {
    Reply reply = offer.reply();
    String runtime =
        offer.build().abi().orElse("") + reply.version().map(version -> " " + version).orElse("");
    long gpus = offer.devices().stream().filter(Device::isGpu).count();
    screen.headline(
        offer.isSound() ? Screen.Tone.STRONG : Screen.Tone.BAD,
        offer.build().id()
            + " ("
            + runtime
            + ") "
            + reply
                .devices()
                .gap()
                .map(Gap::reason)
                .orElse("offers " + (gpus == 0 ? "no GPU" : Text.count(gpus, "GPU")))
            + ".");
    if (!offer.devices().isEmpty()) {
      var table =
          new Table("DEVICE", "TYPE", "FREE", "TOTAL", "PIN", "DESCRIPTION")
              .alignRight("FREE", "TOTAL");
      offer.devices().forEach(device -> table.add(cells(device)));
      table.print(screen.blank());
    }
    quote(screen, "A plug-in did not load, so its devices are missing:", reply.skipped());
    quote(
        screen,
        "Also seen on this machine, with no ordinal, as no device has its address:",
        offer.otherAdapters().map(String::valueOf).seen());
    if (!offer.isSound() || gpus == 0) {
      quote(screen, "The library printed:", reply.messages());
    }
  }

  private static List<String> cells(Device device) {
    return List.of(
        device.name(),
        device.type(),
        device.freeBytes().map(Sizes::format).orElse("-"),
        device.totalBytes().map(Sizes::format).orElse("-"),
        device.pins().all().stream().findFirst().orElse("-"),
        device.description());
  }

  private static void quote(Screen screen, String heading, List<String> lines) {
    if (!lines.isEmpty()) {
      screen.blank().prose(0, heading);
      lines.forEach(line -> screen.line("  " + line));
    }
  }
}
