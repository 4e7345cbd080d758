package dev.gpuward.doctor.fix;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.AtomicFile;
import dev.gpuward.base.Bytes;
import dev.gpuward.host.Host;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads and replaces a person's file without loss: its bytes, owner, mode and links all stay. */
final class SafeFile {
  private SafeFile() {}

  /** Empty if there is no such file. */
  static Optional<String> read(Path file) throws Refusal {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!attributes.isRegularFile() || attributes.size() > Host.MAX_TEXT) {
        throw new Refusal(file + " is not a small plain file");
      }
      return Optional.of(Bytes.toText(Files.readAllBytes(file)));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      throw new Refusal("cannot read " + file, e);
    }
  }

  /** With no text at all, the file is deleted. */
  static void write(Path file, Optional<String> text) throws Refusal {
    try {
      if (text.isEmpty()) {
        Files.deleteIfExists(file);
      } else if (!Files.exists(file)) {
        create(file, Bytes.of(text.get()));
      } else if (!Files.isWritable(file)) {
        throw Files.getFileStore(file).isReadOnly()
            ? new IOException("read-only file system")
            : new AccessDeniedException(file.toString());
      } else if ((int) Files.getAttribute(file, "unix:nlink") > 1) {
        // A rename would part it from its other names. The record has the old content meanwhile.
        Files.write(
            file,
            Bytes.of(text.get()),
            StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.SYNC);
      } else {
        replace(file, Bytes.of(text.get()));
      }
    } catch (IOException e) {
      throw new Refusal("cannot write " + file, e);
    }
  }

  private static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(".gpuward-" + UUID.randomUUID());
    try {
      Files.copy(file, draft, StandardCopyOption.COPY_ATTRIBUTES);
      ownLike(file, draft);
      Files.write(draft, content, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** What root makes in a person's home belongs to that person. */
  private static void create(Path path, byte @Nullable [] content) throws IOException {
    Path folder = requireNonNull(path.getParent());
    if (!Files.exists(folder)) {
      create(folder, null);
    }
    if (content == null) {
      Files.createDirectory(path);
    } else {
      AtomicFile.replace(path, content, AtomicFile.Option.SYNCED);
    }
    if ((int) Files.getAttribute(path, "unix:uid") == 0) {
      ownLike(folder, path);
    }
  }

  private static void ownLike(Path model, Path path) throws IOException {
    for (String id : List.of("unix:uid", "unix:gid")) {
      if (!Files.getAttribute(model, id).equals(Files.getAttribute(path, id))) {
        Files.setAttribute(path, id, Files.getAttribute(model, id));
      }
    }
  }
}
