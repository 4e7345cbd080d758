package dev.gpuward.system;

import dev.gpuward.base.Text;
import dev.gpuward.host.HostPath;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line of mountinfo. {@code number} is the device's, such as "259:1". */
public record Mount(
    String id,
    String parent,
    String number,
    HostPath point,
    String type,
    String source,
    List<String> options) {
  public static final HostPath TABLE = HostPath.of("/proc/self/mountinfo");

  private static final Pattern ESCAPE = Pattern.compile("\\\\([01][0-7]{2})");

  /** A squashfs has a device, but the dozens that snaps bring hold nobody's data. */
  private static final Set<String> UNLISTED =
      Set.of("squashfs", "tmpfs", "devtmpfs", "devpts", "ramfs", "overlay");

  /** Only the ASCII space separates: a name may hold any other white space unescaped. */
  public static Optional<Mount> parse(String line) {
    List<String> fields = Text.split(line, ' ');
    int dash = fields.size() < 10 ? -1 : 6 + fields.subList(6, fields.size()).indexOf("-");
    if (dash < 6 || fields.size() < dash + 4) {
      return Optional.empty();
    }
    return Optional.of(
        new Mount(
            fields.get(0),
            fields.get(1),
            fields.get(2),
            HostPath.of(unescape(fields.get(4))),
            unescape(fields.get(dash + 1)),
            unescape(fields.get(dash + 2)),
            Text.split(fields.get(dash + 3), ',')));
  }

  private static String unescape(String field) {
    return field.indexOf('\\') < 0
        ? field
        : ESCAPE
            .matcher(field)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 8))));
  }

  /** As mountinfo writes a field. */
  public static String escape(Object field) {
    return field
        .toString()
        .replace("\\", "\\134")
        .replace(" ", "\\040")
        .replace("\t", "\\011")
        .replace("\n", "\\012");
  }

  public Optional<String> option(String name) {
    return valueIn(options, name).map(Mount::unescape);
  }

  public static Optional<String> valueIn(List<String> options, String name) {
    for (String option : options) {
      if (option.startsWith(name + "=")) {
        return Optional.of(option.substring(name.length() + 1));
      }
    }
    return Optional.empty();
  }

  public boolean isNfs() {
    return type.equals("nfs") || type.equals("nfs4");
  }

  /** btrfs has a made-up number, so only its source names a device. */
  public boolean hasDeviceNumber() {
    return !number.startsWith("0:");
  }

  public boolean isVolume() {
    return !UNLISTED.contains(type)
        && (isNfs() || hasDeviceNumber() || source.startsWith("/dev/") || type.equals("btrfs"));
  }
}
