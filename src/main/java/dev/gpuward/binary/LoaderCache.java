package dev.gpuward.binary;

import static dev.gpuward.binary.Ranges.u32;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** glibc's list of libraries, /etc/ld.so.cache. */
public final class LoaderCache {
  public static final HostPath FILE = HostPath.of("/etc/ld.so.cache");
  private static final String CURRENT = "glibc-ld.so.cache1.1";
  private static final String OLD = "ld.so-1.7.0";
  private static final int HEADER = 48;
  private static final int ENTRY = 24;

  private LoaderCache() {}

  /** The paths for each name, in the order in which the loader tries them. */
  static Fact<Map<String, List<HostPath>>> read(Host host) {
    return host.range(FILE, 0, Host.MAX_TEXT).parse(LoaderCache::parse);
  }

  /** A cache of only the paths that {@code keep} gives, in the same order. */
  public static byte[] excerpt(byte[] cache, Function<HostPath, Optional<HostPath>> keep) {
    if (cache.length <= CURRENT.length()) {
      return cache;
    }
    return parse(ByteBuffer.wrap(cache).order(ByteOrder.LITTLE_ENDIAN))
        .map(
            paths ->
                Bytes.of(
                    paths.values().stream()
                        .flatMap(List::stream)
                        .flatMap(path -> keep.apply(path).stream())
                        .map(path -> path + "\0")
                        .collect(joining("", OLD + "\0", ""))))
        .orElse(new byte[1]);
  }

  private static Optional<Map<String, List<HostPath>>> parse(ByteBuffer cache) {
    boolean isCurrent = Ranges.startsWith(cache, CURRENT);
    if (cache.limit() == Host.MAX_TEXT || !(isCurrent || Ranges.startsWith(cache, OLD))) {
      return Optional.empty();
    }
    var paths = new HashMap<String, List<HostPath>>();
    for (String text :
        (isCurrent ? table(cache) : Optional.<List<String>>empty())
            .orElseGet(() -> Text.split(ISO_8859_1.decode(cache).toString(), '\0'))) {
      HostPath.parse(text)
          .ifPresent(path -> paths.computeIfAbsent(path.name(), _ -> new ArrayList<>()).add(path));
    }
    return Optional.of(paths);
  }

  /** Empty for another layout. Each holds the paths as strings, though then in no order. */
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
