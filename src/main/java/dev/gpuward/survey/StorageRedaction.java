package dev.gpuward.survey;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Text;
import dev.gpuward.host.HostPath;
import dev.gpuward.system.Mount;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Cuts the files that the storage check reads down to what it needs. Serial numbers, fabric
 * addresses and the keys of dm-crypt are never read.
 */
final class StorageRedaction {
  private static final Pattern NEEDED_OPTION = Pattern.compile("(data|proto|rtdev)=.*");
  private static final Pattern MAPPER_UUID =
      Pattern.compile("(?s)(LVM-|CRYPT-|mpath-)?.*?(-(t?pool|vpool|[tc]data|cow|real|cvol))?\\s*");

  private StorageRedaction() {}

  static String file(HostPath path, String text, Pseudonyms names) {
    if (path.equals(Mount.TABLE)) {
      return Text.split(text.strip(), '\n').stream()
          .map(line -> Mount.parse(line).map(mount -> line(mount, names)).orElse("?") + "\n")
          .collect(joining());
    }
    if (!path.parent().name().equals("dm")) {
      return text;
    }
    Matcher uuid = MAPPER_UUID.matcher(text);
    return path.name().equals("uuid") && uuid.matches()
        ? Objects.toString(uuid.group(1), "") + "0" + Objects.toString(uuid.group(2), "")
        : names.text(text);
  }

  /** Sources and options name servers, accounts and the layers of containers. */
  private static String line(Mount mount, Pseudonyms names) {
    String source =
        mount.isNfs()
            ? "server:/export" + mount.id()
            : mount.isVolume() ? names.text(mount.source()) : "none";
    Stream<String> options =
        mount.options().stream()
            .filter(option -> NEEDED_OPTION.matcher(option).matches())
            .map(names::text);
    return String.join(
        " ",
        mount.id(),
        mount.parent(),
        mount.number(),
        "/",
        Mount.escape(names.path(mount.point())),
        "rw",
        "-",
        Mount.escape(mount.type()),
        Mount.escape(source),
        Stream.concat(Stream.of("rw"), options).collect(joining(",")));
  }
}
