package dev.gpuward.lease.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Deadline;
import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Numbers;
import dev.gpuward.os.Self;
import dev.gpuward.os.SystemError;
import dev.gpuward.os.UnixSocket;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The sockets of this user's fronts and `serve` processes, one for each. A name starts with the
 * pid. A connection carries one request and one reply.
 */
public record ControlSockets(Path folder) {
  private static final long LISTING_TIMEOUT = 2 * Durations.SECOND;

  /** The engines of all processes, and why any of those has not taken up a changed config. */
  public record EngineList(List<JsonValue> engines, List<String> configErrors) {}

  /** The engines that are stopped now, and the processes that did not answer. */
  public record Unloaded(List<JsonValue> engines, List<String> silentPids) {}

  public static ControlSockets of(Map<String, String> environment) {
    return new ControlSockets(Endpoint.personal(environment).socket().resolveSibling("fronts"));
  }

  /** The place for this process's socket. Those of processes that were killed are removed. */
  public Path prepareOwn() throws IOException {
    Folders.createPrivate(folder);
    for (Path socket : sockets()) {
      try {
        UnixSocket.connect(socket).close();
      } catch (SystemError e) {
        if (e.errno() == SystemError.REFUSED_CONNECTION) {
          Files.deleteIfExists(socket);
        }
      }
    }
    // Processes in different containers can have the same pid.
    String suffix = Numbers.toHex(ThreadLocalRandom.current().nextInt(1 << 16), 4);
    return folder.resolve(Self.pid() + "-" + suffix + ".sock");
  }

  /** {@code warn} hears of each process that does not answer. */
  public EngineList list(Consumer<String> warn) {
    var list = new EngineList(new ArrayList<>(), new ArrayList<>());
    for (Path socket : sockets()) {
      Optional<Optional<JsonValue>> answer = askForEngines(socket);
      if (answer.isEmpty()) {
        warn.accept("pid " + pid(socket) + " does not answer, so its engines are not listed");
      } else if (answer.get().isPresent()) {
        JsonValue reply = answer.get().get();
        list.engines().addAll(reply.items("engines"));
        reply.find("config_error").ifPresent(error -> list.configErrors().add(error.text()));
      }
    }
    return list;
  }

  /**
   * Returns once the engines of that name, or else all, have stopped. That may take any time, so a
   * process is first asked for its list, to pass over one that is suspended.
   */
  public Unloaded unload(Optional<String> name) {
    var unloaded = new Unloaded(new ArrayList<>(), new ArrayList<>());
    for (Path socket : sockets()) {
      if (askForEngines(socket).isEmpty()) {
        unloaded.silentPids().add(pid(socket));
      } else {
        ask(socket, Connection.request("unload").put("name", name))
            .ifPresent(reply -> unloaded.engines().addAll(reply.items("engines")));
      }
    }
    return unloaded;
  }

  /** The outer result is empty if the time ran out, and the inner if the process has ended. */
  private static Optional<Optional<JsonValue>> askForEngines(Path socket) {
    return Deadline.within(LISTING_TIMEOUT, () -> ask(socket, Connection.request("engines")));
  }

  private static String pid(Path socket) {
    return socket.getFileName().toString().replaceFirst("[-.].*", "");
  }

  private List<Path> sockets() {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      if (Integer.toUnsignedLong((int) Files.getAttribute(folder, "unix:uid")) != Self.uid()) {
        throw new Failure(folder + " belongs to another user");
      }
      return files.filter(file -> file.toString().endsWith(".sock")).sorted().toList();
    } catch (IOException e) {
      throw Failure.of("cannot list " + folder, e);
    }
  }

  private static Optional<JsonValue> ask(Path socket, JsonObject request) {
    try (var server = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      return exchange(server, request).map(reply -> JsonValue.parse("its reply", reply));
    } catch (IOException e) {
      if (e instanceof ConnectException || Files.notExists(socket)) {
        // Its process has ended, and so has no engines.
        return Optional.empty();
      }
      throw Failure.of("cannot reach pid " + pid(socket), e);
    }
  }

  /** Empty if the process ends before it has sent a whole line. */
  private static Optional<byte[]> exchange(SocketChannel server, JsonObject request) {
    try {
      Channels.newOutputStream(server).write(request.line().getBytes(UTF_8));
      server.shutdownOutput();
      return Optional.of(Channels.newInputStream(server).readNBytes(Connection.LONGEST_REPLY))
          .filter(reply -> reply.length > 0 && reply[reply.length - 1] == '\n');
    } catch (IOException _) {
      // A connected Unix socket fails only when its other end has been closed.
      return Optional.empty();
    }
  }
}
