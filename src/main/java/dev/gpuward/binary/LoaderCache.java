package dev.gpuward.binary;

import static dev.gpuward.binary.Ranges.u32;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Memo;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Glob;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** glibc's list of libraries, /etc/ld.so.cache. Where that cannot be read, ldconfig is asked. */
public final class LoaderCache {
  public static final HostPath FILE = HostPath.of("/etc/ld.so.cache");
  private static final String CURRENT = "glibc-ld.so.cache1.1";
  private static final String OLD = "ld.so-1.7.0";
  private static final int HEADER = 48;
  private static final int ENTRY = 24;

  /**
   * @param isOrdered whether the paths of one name are in the order that the loader tries them
   */
  private record Content(Map<String, List<HostPath>> byName, boolean isOrdered) {
    static Content of(List<String> paths, boolean isOrdered) {
      var byName = new LinkedHashMap<String, List<HostPath>>();
      for (String text : paths) {
        HostPath.parse(text)
            .ifPresent(
                path -> byName.computeIfAbsent(path.name(), _ -> new ArrayList<>()).add(path));
      }
      return new Content(byName, isOrdered);
    }

    Listing<HostPath> matching(String glob, Object source) {
      Predicate<String> matches = Glob.matcher(glob);
      List<String> names =
          glob.contains("*") ? byName.keySet().stream().filter(matches).toList() : List.of(glob);
      return Listing.of(names, source)
          .flatMap(name -> Listing.of(byName.getOrDefault(name, List.of()), source))
          .distinct();
    }
  }

  private final Memo<Fact<Content>> file;
  private final Memo<Fact<Content>> printed;

  LoaderCache(Host host) {
    file = new Memo<>(() -> host.range(FILE, 0, Host.MAX_TEXT).parse(LoaderCache::parse));
    printed = new Memo<>(() -> askLdconfig(host));
  }

  /** The paths whose names match, in the order in which the loader tries them. */
  Listing<HostPath> matching(String glob) {
    Listing<HostPath> inFile = file.get().expand(content -> content.matching(glob, FILE));
    boolean isOrderInDoubt =
        inFile.seen().size() > 1
            && !file.get().ifKnown().orElseThrow().isOrdered()
            && inFile.map(HostPath::name).distinct().seen().size() < inFile.seen().size();
    if (inFile.whyIncomplete().isEmpty() && !isOrderInDoubt) {
      return inFile;
    }
    Listing<HostPath> told = printed.get().expand(content -> content.matching(glob, "ldconfig -p"));
    return told.whyIncomplete().isEmpty() ? told : inFile.plus(told);
  }

  private static Fact<Content> askLdconfig(Host host) {
    return Programs.find(host, "ldconfig", "/sbin", "/usr/sbin")
        .expected("the loader's cache cannot be read, and ldconfig was not found")
        .flatMap(ldconfig -> host.run(ldconfig, "-p"))
        .parse(output -> output.exit() == 0 ? Optional.of(output.stdout()) : Optional.empty())
        .map(text -> Content.of(text.lines().map(LoaderCache::pathInLine).toList(), true));
  }

  /** The path at the end of a line that "ldconfig -p" prints. */
  public static String pathInLine(String line) {
    int arrow = line.indexOf("=> ");
    return arrow < 0 ? "" : line.substring(arrow + "=> ".length());
  }

  /** A cache for a capture, with only the paths that {@code keep} gives, in the same order. */
  public static byte[] excerpt(byte[] cache, Function<HostPath, Optional<HostPath>> keep) {
    return parse(ByteBuffer.wrap(cache).order(ByteOrder.LITTLE_ENDIAN))
        .map(
            content ->
                Bytes.of(
                    content.byName().values().stream()
                        .flatMap(List::stream)
                        .flatMap(path -> keep.apply(path).stream())
                        .map(path -> path + "\0")
                        .collect(joining("", (content.isOrdered() ? OLD : CURRENT) + "\0", ""))))
        .orElse(new byte[1]);
  }

  private static Optional<Content> parse(ByteBuffer cache) {
    boolean isCurrent = Ranges.startsWith(cache, CURRENT);
    if (cache.limit() == Host.MAX_TEXT || !(isCurrent || Ranges.startsWith(cache, OLD))) {
      return Optional.empty();
    }
    Optional<List<String>> table = isCurrent ? table(cache) : Optional.empty();
    if (table.isPresent()) {
      return Optional.of(Content.of(table.get(), true));
    }
    // Every layout holds the paths as strings, but only a capture's excerpt has them in order.
    boolean isExcerpt = Ranges.startsWith(cache, OLD + "\0/");
    return Optional.of(
        Content.of(Text.split(ISO_8859_1.decode(cache).toString(), '\0'), isExcerpt));
  }

  /** The paths in the table of the current layout, or empty if there is no sound table. */
  private static Optional<List<String>> table(ByteBuffer cache) {
    if (cache.limit() < HEADER || HEADER + u32(cache, 20) * ENTRY > cache.limit()) {
      return Optional.empty();
    }
    var paths = new ArrayList<String>();
    long length = 0;
    for (int i = 0; i < cache.getInt(20); i++) {
      Optional<String> path = Ranges.textIn(cache, u32(cache, HEADER + i * ENTRY + 8));
      length += path.map(String::length).orElse(0);
      if (path.isEmpty() || length > Host.MAX_TEXT) {
        return Optional.empty();
      }
      paths.add(path.get());
    }
    return Optional.of(paths);
  }
}
