package dev.gpuward.serve.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
import dev.gpuward.base.Sha256;
import dev.gpuward.base.Sizes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** The file that has an engine's output, from all of its runs. */
public record EngineLog(Path file) {
  private static final long LARGEST = 8 * Sizes.MIB;
  private static final int LAST_LINES = 20;
  private static final int LAST_BYTES = 4 << 10;

  public static EngineLog of(Map<String, String> environment, String name) {
    String escaped = URLEncoder.encode(name, UTF_8);
    // An escaped name can be longer than a file's name may be.
    String stem = escaped.length() > 200 ? Sha256.of(name.getBytes(UTF_8)) : escaped;
    return new EngineLog(Folders.state(environment).resolve("engines").resolve(stem + ".log"));
  }

  /** Marks the beginning of a run. Returns the position at which its output will begin. */
  long beginRun(String name) throws IOException {
    note(name + " starts at " + Instant.now().truncatedTo(ChronoUnit.SECONDS));
    return Files.size(file);
  }

  /** Adds a line of gpuward's own. */
  void note(String words) throws IOException {
    Folders.createPrivate(requireNonNull(file.getParent()));
    Files.writeString(
        file, "gpuward: " + words + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  List<String> lastLines(long runStart) {
    try (var in = new RandomAccessFile(file.toFile(), "r")) {
      long end = in.length();
      long start = Math.max(runStart <= end ? runStart : 0, end - LAST_BYTES);
      byte[] bytes = new byte[(int) (end - start)];
      in.seek(start);
      in.readFully(bytes);
      List<String> lines =
          new String(bytes, UTF_8).lines().filter(line -> !line.isBlank()).toList();
      return lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size());
    } catch (IOException e) {
      return List.of("(cannot read " + file + ": " + Failure.reason(e) + ")");
    }
  }

  /** Moves a full log's content to NAME.log.1. The engine appends, so it goes on at the start. */
  void rotateIfFull() throws IOException {
    if (Files.exists(file) && Files.size(file) > LARGEST) {
      try (var log = FileChannel.open(file, StandardOpenOption.WRITE)) {
        try {
          Files.copy(file, Path.of(file + ".1"), StandardCopyOption.REPLACE_EXISTING);
        } finally {
          log.truncate(0);
        }
      }
    }
  }
}
