package dev.gpuward.base;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces a file in one step, so that no reader sees half of it and a full disk loses nothing. */
public final class AtomicFile {
  public enum Option {
    /** For a reader that runs as another user. Otherwise the file keeps its mode. */
    READABLE_BY_ALL,
    /** For a file that is there, and that root may be editing for someone. */
    SAME_OWNER,
    /** The file is flushed to the disk, so that it survives a loss of power. */
    SYNCED
  }

  private AtomicFile() {}

  public static void replace(Path file, byte[] content, Option... options) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException("it is not a plain file");
    }
    List<Option> chosen = List.of(options);
    // node_exporter passes over other suffixes, and Node Feature Discovery over dot files.
    Path draft =
        file.resolveSibling(
            ".gpuward-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    try {
      Files.write(
          draft,
          content,
          StandardOpenOption.CREATE_NEW,
          chosen.contains(Option.SYNCED) ? StandardOpenOption.DSYNC : StandardOpenOption.WRITE);
      if (draft.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(
            draft,
            chosen.contains(Option.READABLE_BY_ALL)
                ? PosixFilePermissions.fromString("rw-r--r--")
                : Files.getPosixFilePermissions(Files.exists(file) ? file : draft));
        if (chosen.contains(Option.SAME_OWNER)) {
          giveOwnerOf(file, draft);
        }
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void giveOwnerOf(Path file, Path draft) throws IOException {
    try {
      for (String id : List.of("unix:gid", "unix:uid")) {
        Files.setAttribute(draft, id, Files.getAttribute(file, id), LinkOption.NOFOLLOW_LINKS);
      }
    } catch (FileSystemException _) {
      // Only root may give a file away. Anyone else becomes its owner, as with an editor.
    }
  }
}
