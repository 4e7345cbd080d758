package dev.gpuward.fleet;

import dev.gpuward.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces a file that an engine may be reading at that moment. */
public final class AtomicFile {
  private AtomicFile() {}

  public static void write(Path file, String text) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new Failure("cannot replace " + file + ", which is not a plain file");
    }
    // node_exporter passes over other suffixes, and Node Feature Discovery over dot files.
    Path draft =
        file.resolveSibling(
            ".gpuward-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    try {
      try {
        Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
        // The engine runs as another user.
        if (draft.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw Failure.of("cannot write " + file, e);
    }
  }
}
