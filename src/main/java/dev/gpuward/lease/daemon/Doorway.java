package dev.gpuward.lease.daemon;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.lease.wire.Endpoint;
import dev.gpuward.os.Descriptor;
import dev.gpuward.os.Self;
import dev.gpuward.os.UnixSocket;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** The daemon's socket, and the lock that admits one daemon to it. */
final class Doorway implements AutoCloseable {
  private static final int OPEN_TO_OTHERS = 0022;

  private final Path socket;
  private final FileChannel lock;

  private Doorway(Path socket, FileChannel lock) {
    this.socket = socket;
    this.lock = lock;
  }

  static Doorway lock(Endpoint endpoint) {
    Path socket = endpoint.socket().toAbsolutePath();
    Path folder = requireNonNull(socket.getParent());
    try {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      long owner = Integer.toUnsignedLong((int) Files.getAttribute(folder, "unix:uid"));
      if (owner != Self.uid()
          || ((int) Files.getAttribute(folder, "unix:mode") & OPEN_TO_OTHERS) != 0) {
        throw new Failure(
            "the socket's folder, "
                + folder
                + ", must belong to this user, and be writable by no other");
      }
      var lock =
          FileChannel.open(
              Path.of(socket + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw new Failure("a daemon is already running at " + socket + ". See `gpuward status`.");
      }
      return new Doorway(socket, lock);
    } catch (IOException e) {
      throw Failure.of("cannot use " + folder + " for the daemon's socket", e);
    }
  }

  /** Its folder decides who else may reach it. */
  Descriptor listen() {
    try {
      if (Files.exists(socket, LinkOption.NOFOLLOW_LINKS)
          && !Files.readAttributes(socket, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
              .isOther()) {
        throw new Failure(socket + " is in the way, and is not a socket");
      }
      Files.deleteIfExists(socket);
      Descriptor listener = UnixSocket.listen(socket);
      Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw----"));
      return listener;
    } catch (IOException e) {
      throw Failure.of("cannot listen at " + socket, e);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
