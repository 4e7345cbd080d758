package dev.gpuward.runtime;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.os.Child;
import dev.gpuward.os.NativeProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a runtime said when it was asked for its devices.
 *
 * @param devices incomplete if the runtime failed, crashed or hung; its reason then says how
 * @param skipped the loader's message for each plug-in that did not load
 * @param messages the last lines that the library itself printed
 */
public record DeviceReply(
    Optional<String> version,
    Listing<Device> devices,
    List<String> skipped,
    List<String> messages) {
  private static final int LAST_LINES = 12;
  private static final int LONGEST_LINE = 400;
  private static final int DEVICE_FIELDS = 7;
  private static final Pattern JVM_SIGNAL = Pattern.compile("(?m)^#  ((?:SIG|EXCEPTION_)[A-Z_]+)");

  /** From what {@link NativeProbe} printed, among which may be anything. */
  public static DeviceReply parse(Child.Output output, Duration deadline) {
    var told = new HashMap<String, String>();
    var devices = new ArrayList<Device>();
    var skipped = new ArrayList<String>();
    var messages = new ArrayList<String>();
    // The JVM's report of a crash is long, and holds the environment.
    String stdout = output.stdout().replaceFirst("(?s)#\\R# A fatal error has been detected.*", "");
    for (String line : stdout.lines().toList()) {
      List<String> words = Text.split(line, ' ');
      if (words.size() < 2 || !words.getFirst().equals(NativeProbe.MARK)) {
        messages.add(line);
        continue;
      }
      List<String> fields = words.stream().skip(2).map(DeviceReply::decode).toList();
      if (words.get(1).equals("device") && fields.size() == DEVICE_FIELDS) {
        devices.add(device(devices.size(), fields));
      } else if (words.get(1).equals("skipped")) {
        skipped.addAll(fields);
      } else {
        told.put(words.get(1), String.join(" ", fields));
      }
    }
    messages.addAll(output.stderr().lines().toList());
    messages.removeIf(String::isBlank);
    return new DeviceReply(
        Optional.ofNullable(told.get("version")).filter(text -> !text.isEmpty()),
        new Listing<>(devices, trouble(told, output, deadline), "the runtime"),
        List.copyOf(skipped),
        messages.stream()
            .skip(Math.max(0, messages.size() - LAST_LINES))
            .map(line -> line.substring(0, Math.min(line.length(), LONGEST_LINE)))
            .toList());
  }

  private static Optional<UnknownReason> trouble(
      Map<String, String> told, Child.Output output, Duration deadline) {
    if (told.containsKey("done")) {
      return Optional.empty();
    }
    if (told.containsKey("failed")) {
      return Optional.of(UnknownReason.unavailable("failed: " + told.get("failed")));
    }
    String step = told.containsKey("step") ? " " + told.get("step") : "";
    if (output.exit() == NativeProbe.TIMED_OUT) {
      return Optional.of(
          new UnknownReason(
              UnknownReason.Kind.TIMED_OUT,
              "hung" + step + ", and was stopped after " + deadline.toMillis() / 1000.0 + " s"));
    }
    Matcher caught = JVM_SIGNAL.matcher(output.stdout());
    Optional<String> signal =
        caught.find() ? Optional.of(caught.group(1)) : Child.fatalSignal(output.exit());
    return Optional.of(
        UnknownReason.unavailable(
            signal.map(name -> "crashed with " + name).orElse("exited with status " + output.exit())
                + step));
  }

  private static Device device(int index, List<String> fields) {
    Optional<Long> total = Numbers.decimal(fields.get(4)).filter(bytes -> bytes > 0);
    return new Device(
        index,
        fields.get(0),
        fields.get(1).strip(),
        fields.get(2),
        Numbers.decimal(fields.get(3)).filter(bytes -> bytes >= 0 && total.isPresent()),
        total,
        new StableGpuIds(
            // A virtual device has its card's address, and a suffix.
            PciAddress.parse(fields.get(5).replaceFirst("-v\\d+$", "")),
            Optional.of(fields.get(6))));
  }

  private static String decode(String hex) {
    boolean isHex = hex.length() % 2 == 0 && hex.chars().allMatch(HexFormat::isHexDigit);
    return isHex ? Bytes.toText(HexFormat.of().parseHex(hex)) : "";
  }
}
