package dev.gpuward.host.capture;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Sizes;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LocalPaths;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Opens a capture, a folder or a .tar.gz, and refuses one that is broken or too large. */
public final class CaptureReader {
  static final long MAX_BYTES = 128 * Sizes.MIB;
  static final int MAX_ENTRIES = 250_000;
  private static final long MAX_LOG = 16 * Sizes.MIB;
  private static final int MAX_DEPTH = 128;
  private static final int MAX_NAME = 255;
  private static final List<String> PARTS = List.of(CaptureJson.NAME, "kernel.log", "root");

  private final Tree all = new Tree();
  private long bytes;
  private int entries;

  private CaptureReader() {}

  /** The machine in a capture. Any fault in it is a {@link Failure} that names the file. */
  public static Host open(Path path) {
    String attempt = "cannot use the capture " + path;
    try {
      var reader = new CaptureReader();
      if (Files.isDirectory(path)) {
        reader.addFolder(path);
      } else {
        try (InputStream in = Files.newInputStream(path)) {
          TarInput.read(in, reader);
        }
      }
      return reader.capture().host();
    } catch (IOException e) {
      throw Failure.of(attempt, e);
    } catch (Failure e) {
      throw new Failure(attempt + ": " + e.getMessage(), e);
    }
  }

  public static boolean isUnpackedAt(Path folder) {
    return Files.exists(folder.resolve(CaptureJson.NAME))
        && Files.isDirectory(folder.resolve("root"));
  }

  /** The machine in a .tar.gz that is in memory. */
  public static Host open(byte[] archive) throws IOException {
    var reader = new CaptureReader();
    TarInput.read(new ByteArrayInputStream(archive), reader);
    return reader.capture().host();
  }

  /** Counts an entry against the limits before its content is read, and gives its place. */
  HostPath admit(String name, long size) {
    HostPath path = HostPath.of(name);
    if (path.names().contains("..")) {
      throw new Failure("its entry " + name + " leads out of it");
    }
    if (path.names().size() > MAX_DEPTH
        || path.names().stream().anyMatch(part -> part.length() > MAX_NAME)) {
      throw new Failure(
          "it has a path more than " + MAX_DEPTH + " deep, or a name longer than " + MAX_NAME);
    }
    if (size > MAX_BYTES - bytes) {
      throw new Failure("it holds more than " + Sizes.format(MAX_BYTES) + " unpacked");
    }
    bytes += size;
    if (++entries > MAX_ENTRIES || all.size() > MAX_ENTRIES) {
      throw tooManyEntries();
    }
    return path;
  }

  static Failure tooManyEntries() {
    return new Failure("it holds more than 250,000 entries");
  }

  Tree tree() {
    return all;
  }

  private void addFolder(Path folder) throws IOException {
    Path top = folder;
    if (!Files.exists(folder.resolve(CaptureJson.NAME))) {
      try (Stream<Path> children = Files.list(folder)) {
        List<Path> tops =
            children
                .filter(
                    child ->
                        Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)
                            && Files.exists(child.resolve(CaptureJson.NAME)))
                .toList();
        if (tops.size() != 1) {
          throw noManifest();
        }
        top = tops.getFirst();
      }
    }
    for (String part : PARTS) {
      if (Files.exists(top.resolve(part), LinkOption.NOFOLLOW_LINKS)) {
        add(top.resolve(part), part);
      }
    }
  }

  private void add(Path file, String name) throws IOException {
    var attributes =
        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    HostPath path = admit(name, attributes.isDirectory() ? 0 : attributes.size());
    if (attributes.isSymbolicLink()) {
      all.putLink(path, Files.readSymbolicLink(file).toString());
    } else if (attributes.isRegularFile()) {
      all.putFile(path, Files.readAllBytes(file));
    } else if (attributes.isDirectory()) {
      all.putFolder(path);
      try (DirectoryStream<Path> children = Files.newDirectoryStream(file)) {
        for (Path child : children) {
          add(child, name + "/" + LocalPaths.toHost(child).name());
        }
      }
    } else {
      all.touch(path);
    }
  }

  private Capture capture() {
    SortedMap<String, Tree.Entry> top = all.touch(HostPath.ROOT).entries();
    // Someone who unpacks a capture and packs it again often wraps it in a folder.
    while (!top.containsKey(CaptureJson.NAME)) {
      List<Tree.Entry> folders =
          top.values().stream().filter(entry -> entry.children != null).toList();
      if (folders.size() != 1) {
        throw noManifest();
      }
      top = folders.getFirst().entries();
    }
    Optional<Tree.Entry> root = Optional.ofNullable(top.get("root"));
    Capture capture =
        CaptureJson.read(
            content(top, CaptureJson.NAME),
            root.filter(entry -> entry.children != null).map(Tree::new).orElseGet(Tree::new));
    // Git keeps no empty folder, so root/ may be missing where the capture claims nothing of it.
    if (root.map(entry -> entry.children == null).orElse(capture.covers.contains(HostPath.ROOT))) {
      throw new Failure("it has no folder root/");
    }
    if (top.containsKey("kernel.log")) {
      if (content(top, "kernel.log").length > MAX_LOG) {
        throw new Failure("its kernel.log is larger than " + Sizes.format(MAX_LOG));
      }
      capture.kernelLog = Optional.of(Bytes.toText(content(top, "kernel.log")));
    }
    return capture;
  }

  private static byte[] content(Map<String, Tree.Entry> folder, String name) {
    return Optional.ofNullable(folder.get(name))
        .map(entry -> entry.content)
        .orElseThrow(() -> new Failure("its " + name + " is not a plain file"));
  }

  private static Failure noManifest() {
    return new Failure(
        "it has no "
            + CaptureJson.NAME
            + ". Name the .tar.gz that `gpuward capture` wrote, or the folder that it was unpacked into");
  }
}
