package dev.gpuward.lease.wire;

import dev.gpuward.os.Descriptor;
import dev.gpuward.os.Self;
import dev.gpuward.os.SystemError;
import dev.gpuward.os.UnixSocket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Where a daemon listens. */
public record Endpoint(Path socket) {
  /** That of a daemon that serves every user. */
  public static final Endpoint SYSTEM = new Endpoint(Path.of("/run/gpuward/daemon.sock"));

  /** This user's own. Logins over ssh often lack the variable, and containers the folder too. */
  public static Endpoint personal(Map<String, String> environment) {
    Path runtime = Path.of(environment.getOrDefault("XDG_RUNTIME_DIR", ""));
    if (!runtime.isAbsolute()) {
      runtime = Path.of("/run/user/" + Self.uid());
      if (!Files.isDirectory(runtime)) {
        return new Endpoint(Path.of("/tmp/gpuward-" + Self.uid(), "daemon.sock"));
      }
    }
    return new Endpoint(runtime.resolve("gpuward/daemon.sock"));
  }

  /**
   * Empty if no daemon is there. One that neither this user nor root runs is an error, since a
   * daemon decides what goes into a command's environment.
   */
  public Optional<Connection> dial() throws IOException {
    try {
      Descriptor descriptor = UnixSocket.connect(socket);
      long owner = UnixSocket.peer(descriptor).uid();
      if (owner != 0 && owner != Self.uid()) {
        descriptor.close();
        throw new IOException("it belongs to another user, uid " + owner);
      }
      return Optional.of(new Connection(descriptor, Connection.LONGEST_REPLY));
    } catch (SystemError e) {
      if (e.errno() == SystemError.NO_SUCH_FILE || e.errno() == SystemError.REFUSED_CONNECTION) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public String toString() {
    return socket.toString();
  }
}
