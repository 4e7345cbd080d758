package dev.gpuward.host;

import dev.gpuward.base.Text;
import java.util.Arrays;
import java.util.List;

/** Finds programs as a shell on the host would. */
public final class Programs {
  private static final List<HostPath> USUAL =
      List.of(HostPath.of("/usr/local/bin"), HostPath.of("/usr/bin"));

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
    Listing<HostPath> onPath = folders(host.os(), host.variable("PATH"));
    // An unknown PATH still has the usual folders. Every one is asked, for a remote host to answer
    // at once.
    return onPath
        .plus(Listing.of(onPath.whyIncomplete().isPresent() ? USUAL : List.of(), ""))
        .plus(Listing.of(Arrays.stream(otherFolders).map(HostPath::of).toList(), ""))
        .map(folder -> folder.resolve(file))
        .filter(
            path -> host.stat(path).is(node -> !node.isDirectory() && (node.mode() & 0111) != 0))
        .from(file + " on PATH")
        .findAny();
  }
}
