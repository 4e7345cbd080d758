package dev.gpuward.runtime.view;

import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.runtime.Device;
import dev.gpuward.runtime.DeviceReply;
import dev.gpuward.runtime.RuntimeDevices;
import java.util.List;

/** runtime devices, for people. */
public final class RuntimeDevicesText {
  private RuntimeDevicesText() {}

  public static void print(Screen screen, RuntimeDevices listed) {
    DeviceReply reply = listed.reply();
    String runtime =
        listed.build().abi().orElse("") + reply.version().map(version -> " " + version).orElse("");
    long gpus = listed.devices().stream().filter(Device::isGpu).count();
    screen.headline(
        listed.isSound() ? Screen.Tone.STRONG : Screen.Tone.BAD,
        listed.build().id()
            + " ("
            + runtime
            + ") "
            + reply
                .devices()
                .whyIncomplete()
                .map(UnknownReason::reason)
                .orElse("offers " + (gpus == 0 ? "no GPU" : Text.count(gpus, "GPU")))
            + ".");
    if (!listed.devices().isEmpty()) {
      var table =
          new Table("DEVICE", "TYPE", "FREE", "TOTAL", "PIN", "DESCRIPTION")
              .alignRight("FREE", "TOTAL");
      listed.devices().forEach(device -> table.add(cells(device)));
      table.print(screen.blank());
    }
    quote(screen, "A plug-in did not load, so its devices are missing:", reply.skipped());
    quote(
        screen,
        "Also seen on this machine, with no ordinal, as no device has its address:",
        listed.otherAdapters().map(String::valueOf).seen());
    if (!listed.isSound() || gpus == 0) {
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
