package dev.gpuward.lease.daemon;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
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
import java.util.ArrayList;
import java.util.List;

/** The daemon's socket, and the lock that admits one daemon to it. */
final class SocketLock implements AutoCloseable {
  private static final int OPEN_TO_OTHERS = 0022;

  private final Path socket;
  private final List<FileChannel> locks = new ArrayList<>();

  private SocketLock(Path socket) {
    this.socket = socket;
  }

  /** The second lock is beside the journal, as the socket's folder is removed at logout. */
  static SocketLock lock(Endpoint endpoint, Path secondLock) {
    Path socket = endpoint.socket().toAbsolutePath();
    Path folder = requireNonNull(socket.getParent());
    try {
      Folders.createPrivate(folder);
      long owner = Integer.toUnsignedLong((int) Files.getAttribute(folder, "unix:uid"));
      if (owner != Self.uid()
          || ((int) Files.getAttribute(folder, "unix:mode") & OPEN_TO_OTHERS) != 0) {
        throw new Failure(
            "the socket's folder, "
                + folder
                + ", must belong to this user, and be writable by no other");
      }
      var socketLock = new SocketLock(socket);
      socketLock.take(Path.of(socket + ".lock"));
      try {
        Files.createDirectories(secondLock.toAbsolutePath().getParent());
        socketLock.take(secondLock);
      } catch (IOException _) {
        // Then the journal cannot be written either, which is reported.
      }
      return socketLock;
    } catch (IOException e) {
      throw Failure.of("cannot use " + folder + " for the daemon's socket", e);
    }
  }

  private void take(Path file) throws IOException {
    locks.add(FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
    if (locks.getLast().tryLock() == null) {
      throw new Failure(Daemon.ALREADY_RUNNING + " at " + socket + ". See `gpuward status`.");
    }
  }

  /**
   * Fails if the socket has been removed, since a daemon that nobody can reach must make way for a
   * new one.
   */
  void requireSocket() {
    if (Files.notExists(socket)) {
      throw new Failure(
          "the socket "
              + socket
              + " was removed, as happens at logout. Running commands go on; start the daemon again.");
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
    for (FileChannel lock : locks) {
      lock.close();
    }
  }
}
