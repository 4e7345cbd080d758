package dev.gpuward.watch;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Sizes;
import dev.gpuward.os.DefaultAcl;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A private folder in which the loader, the runtime and strace write. Their files are emptied as
 * they are read, so they stay small.
 */
final class TraceFolder implements AutoCloseable {
  private static final int PIECE = 256 << 10;
  private static final long LARGEST_FILE = 4 * Sizes.MIB;

  /** A writer that is faster than we are loses its middle, rather than filling the disk. */
  private static final long MOST_UNREAD = 16 * Sizes.MIB;

  private final Path outer = createOuter();
  private final Path folder = Files.createTempDirectory(outer, "");
  private final Map<String, Long> positions = new HashMap<>();

  /**
   * Root's command may change its user, and a loader that cannot open its trace writes it to
   * stdout. So for root the folder is open to whoever knows its random name, which only the command
   * is told.
   */
  TraceFolder() throws IOException {
    if (Self.uid() == 0 && DefaultAcl.letEveryoneWrite(folder)) {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx-wx-wx"));
      Files.setPosixFilePermissions(outer, PosixFilePermissions.fromString("rwx--x--x"));
    }
  }

  private static Path createOuter() {
    try {
      return Files.createTempDirectory("gpuward-why-");
    } catch (IOException e) {
      throw Failure.of(
          "`why` needs a temporary folder, which TMPDIR can name, and cannot write in "
              + System.getProperty("java.io.tmpdir"),
          e);
    }
  }

  String pathOf(String name) {
    return folder.resolve(name).toString();
  }

  /**
   * Hands over each new whole line with its file's name. A file named "NAME.PID" is deleted once
   * that process has gone.
   */
  void readNewLines(BiConsumer<String, String> reader) throws IOException {
    for (String name : names()) {
      boolean isDone =
          Numbers.natural(name.substring(name.indexOf('.') + 1))
              .filter(pid -> !Files.exists(Path.of("/proc/" + pid)))
              .isPresent();
      try (var file =
          FileChannel.open(
              folder.resolve(name),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              LinkOption.NOFOLLOW_LINKS)) {
        long length = file.size();
        long position =
            read(
                file,
                Math.clamp(
                    positions.getOrDefault(name, 0L), Math.max(0, length - MOST_UNREAD), length),
                length,
                line -> reader.accept(name, line));
        // The writers append, so they go on at the start of an emptied file.
        if (position > LARGEST_FILE) {
          file.truncate(0);
          position = 0;
        }
        positions.put(name, position);
      }
      if (isDone) {
        Files.delete(folder.resolve(name));
        positions.remove(name);
      }
    }
  }

  /**
   * Returns the position after the last whole line. A line that is longer than a piece is skipped.
   */
  private static long read(FileChannel file, long from, long length, Consumer<String> reader)
      throws IOException {
    long position = from;
    while (position < length) {
      byte[] piece =
          Channels.newInputStream(file.position(position))
              .readNBytes((int) Math.min(PIECE, length - position));
      int end = piece.length;
      while (end > 0 && piece[end - 1] != '\n') {
        end--;
      }
      if (end == 0 && piece.length < PIECE) {
        break;
      }
      Bytes.toText(Arrays.copyOf(piece, end)).lines().forEach(reader);
      position += end == 0 ? PIECE : end;
    }
    return position;
  }

  private List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @Override
  public void close() throws IOException {
    for (String name : names()) {
      Files.delete(folder.resolve(name));
    }
    Files.delete(folder);
    Files.delete(outer);
  }
}
