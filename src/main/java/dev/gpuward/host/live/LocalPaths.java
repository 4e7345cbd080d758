package dev.gpuward.host.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Bytes;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/** Turns host paths into this system's paths and back, keeping names that are not UTF-8. */
public final class LocalPaths {
  static final Os OS = System.getProperty("os.name").startsWith("Windows") ? Os.WINDOWS : Os.LINUX;

  private LocalPaths() {}

  public static Path toLocal(HostPath path) {
    if (OS == Os.WINDOWS) {
      return Path.of(path.forWindows());
    }
    if (isAscii(path.toString())) {
      return Path.of(path.toString());
    }
    // A URI is the one way to give Java a path as bytes.
    HexFormat escapes = HexFormat.of().withPrefix("%");
    return Path.of(
        URI.create(
            path.names().stream()
                .map(name -> escapes.formatHex(Bytes.of(name)))
                .collect(joining("/", "file:///", ""))));
  }

  public static HostPath toHost(Path path) {
    Path absolute = path.toAbsolutePath();
    if (OS == Os.WINDOWS || isAscii(absolute.toString())) {
      return HostPath.parse(absolute.toString()).orElseGet(() -> HostPath.of(absolute.toString()));
    }
    String escaped = absolute.toUri().getRawPath().replace("+", "%2B");
    return HostPath.of(Bytes.toText(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1)));
  }

  /** This is called for each file of a large folder, and getFileName is slow in a new JVM. */
  public static String nameOf(Path path) {
    String whole = path.toString();
    String name = whole.substring(whole.lastIndexOf(File.separatorChar) + 1);
    return isAscii(name) ? name : toHost(path).name();
  }

  private static boolean isAscii(String text) {
    return text.equals(new String(text.getBytes(UTF_8), ISO_8859_1));
  }
}
