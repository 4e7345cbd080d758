package dev.gpuward.host;

import dev.gpuward.base.Text;
import java.util.Arrays;

/** Finds programs as a shell on the host would. */
public final class Programs {
  private Programs() {}

  /** The absolute folders in a list such as PATH. */
  public static Listing<HostPath> folders(Os os, Fact<String> list) {
    return list.expand(
        text ->
            Listing.of(
                Text.split(text, os == Os.WINDOWS ? ';' : ':').stream()
                    .flatMap(entry -> HostPath.parse(entry).stream())
                    .distinct()
                    .toList(),
                list.source()));
  }

  /** The first on PATH, else in one of the other folders. On Windows the name gains ".exe". */
  public static Fact<HostPath> find(Host host, String name, String... otherFolders) {
    String file = host.os() == Os.WINDOWS && !name.contains(".") ? name + ".exe" : name;
    // Every folder is asked, so that a remote host answers in one round.
    return folders(host.os(), host.variable("PATH"))
        .plus(Listing.of(Arrays.stream(otherFolders).map(HostPath::of).toList(), ""))
        .map(folder -> folder.resolve(file))
        .filter(
            path -> host.stat(path).is(node -> !node.isDirectory() && (node.mode() & 0111) != 0))
        .from(file + " on PATH")
        .findAny();
  }
}
