package dev.gpuward.fleet.survey;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Text;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A list of ssh destinations that a person wrote: one to a line, with # for comments. */
public final class HostList {
  private static final int LARGEST = 4 << 20;
  private static final Pattern DESTINATION =
      Pattern.compile("(ssh://)?(\\w[\\w.-]*@)?[\\w:][\\w.:%-]{0,252}");

  /** White space of any kind, a byte-order mark, and a spreadsheet's empty cells. */
  private static final String PADDING = "[\\h\\ufeff\\u200b,;]";

  private static final Pattern ENDS =
      Pattern.compile("^" + PADDING + "++|(?<!" + PADDING + ")" + PADDING + "++$");

  private HostList() {}

  /** An error calls the list by {@code name}. */
  public static List<String> read(String name, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(LARGEST + 1);
    if (bytes.length > LARGEST) {
      throw new Failure(name + " is larger than " + Sizes.format(LARGEST));
    }
    var hosts = new ArrayList<String>();
    int number = 0;
    for (String line : new String(bytes, UTF_8).lines().toList()) {
      number++;
      if (line.contains("\0")) {
        throw new Failure(name + " is not UTF-8 text. Save it as UTF-8.");
      }
      String host = Text.unquote(ENDS.matcher(Text.split(line, '#').getFirst()).replaceAll(""));
      if (!host.isEmpty()) {
        hosts.add(checked(name + " line " + number, host));
      }
    }
    if (hosts.isEmpty()) {
      throw new Failure(name + " names no hosts");
    }
    return hosts;
  }

  /** A second word might be a host or a note on the first, so it is refused and not dialled. */
  public static String checked(String place, String host) {
    if (!DESTINATION.matcher(host).matches()) {
      throw new Failure(
          place
              + ": \""
              + Text.ascii(host, 60)
              + "\" is not one host. "
              + (host.contains("[")
                  ? "Expand a range first, as `scontrol show hostnames` does."
                  : "Write one HOST or USER@HOST to a line, and # before any note."));
    }
    return host;
  }
}
