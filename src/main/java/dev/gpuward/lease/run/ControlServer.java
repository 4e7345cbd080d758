package dev.gpuward.lease.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.WatchThread;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.ControlSockets;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Answers `status` and `unload` for the engines of this process. An engine that is stopped has no
 * lease, so the daemon cannot do that. Only this user can reach the socket.
 */
public final class ControlServer implements AutoCloseable {
  /** The engines of this process. */
  public interface Engines {
    List<JsonObject> describe();

    /** Why the config on the disk is not the one in force. */
    default Optional<String> configMistake() {
      return Optional.empty();
    }

    /** Those that a name stands for; all of them, if there is no name. */
    List<FrontedEngine> named(Optional<String> name);
  }

  private final ServerSocketChannel listener;
  private final Engines engines;
  private Optional<Path> socket = Optional.empty();

  private ControlServer(Engines engines) throws IOException {
    this.engines = engines;
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  }

  /** The engines work without the socket, so a failure to make it is only warned of. */
  public static ControlServer start(ControlSockets sockets, Engines engines, Consumer<String> warn)
      throws IOException {
    var server = new ControlServer(engines);
    try {
      Path socket = sockets.prepareOwn();
      // Other processes remove each .sock file that refuses connections, as a new socket does until
      // it listens. So the socket is made under another name, and is then renamed.
      Path unfinished = Path.of(socket.toString().replaceFirst("\\.sock$", ".temp"));
      server.listener.bind(UnixDomainSocketAddress.of(unfinished));
      server.socket = Optional.of(Files.move(unfinished, socket, StandardCopyOption.ATOMIC_MOVE));
      WatchThread.start("control", server::accept, warn);
    } catch (IOException | Failure e) {
      warn.accept(
          "`status` and `unload` cannot reach this process, which has no socket in "
              + sockets.folder()
              + ": "
              + (e instanceof IOException cause ? Failure.reason(cause) : e.getMessage()));
    }
    return server;
  }

  private void accept() {
    while (listener.isOpen()) {
      try {
        SocketChannel client = listener.accept();
        Thread.startVirtualThread(() -> answer(client));
      } catch (IOException _) {
        // Out of descriptors: the connection stays in the backlog until some are back.
        Durations.pause(100);
      }
    }
  }

  private void answer(SocketChannel client) {
    try (client) {
      byte[] request = Channels.newInputStream(client).readNBytes(Connection.LONGEST_REQUEST);
      JsonObject reply = reply(JsonValue.parse("the request", request));
      Channels.newOutputStream(client).write(reply.line().getBytes(UTF_8));
    } catch (IOException | Failure _) {
      // The client has gone, or was only looking whether this process lives.
    }
  }

  private JsonObject reply(JsonValue request) {
    return Connection.reply("engines")
        .put("config_error", engines.configMistake())
        .put(
            "engines",
            request.get("op").text().equals("unload")
                ? unload(engines.named(request.find("name").map(JsonValue::text)))
                : engines.describe());
  }

  private static List<JsonObject> unload(List<FrontedEngine> named) {
    var stops = new LinkedHashMap<FrontedEngine, CompletableFuture<Boolean>>();
    named.forEach(engine -> stops.put(engine, engine.unload("`gpuward unload` asked for that")));
    return named.stream()
        .map(
            engine ->
                new JsonObject()
                    .put("name", engine.name())
                    .put("was_running", requireNonNull(stops.get(engine)).join()))
        .toList();
  }

  @Override
  public void close() throws IOException {
    try (listener) {
      if (socket.isPresent()) {
        Files.deleteIfExists(socket.get());
      }
    }
  }
}
