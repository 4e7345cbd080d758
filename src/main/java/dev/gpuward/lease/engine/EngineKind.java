package dev.gpuward.lease.engine;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What is known of one kind of model server before it runs: how its command line looks, and which
 * of its paths ask for no work. Each {@link EngineAdapter} has one, and {@link EngineKinds} lists
 * them.
 */
public abstract class EngineKind {
  private final String name;
  private final int usualPort;

  EngineKind(String name, int usualPort) {
    this.name = name;
    this.usualPort = usualPort;
  }

  abstract boolean isStartedBy(EngineCommandLine launch);

  public abstract EngineAdapter adapter(Http http, EngineCommandLine launch);

  /** Where the server will listen. */
  public URI address(EngineCommandLine launch) {
    return address(launch.option("--host").orElse(""), launch.option("--port"));
  }

  /** {@code listen} is a host, perhaps with a port, which then counts before {@code port}. */
  final URI address(String listen, Optional<String> port) {
    Matcher parts = Pattern.compile("([^:]*|\\[.*]):(\\d+)").matcher(listen);
    String host = parts.matches() ? parts.group(1) : listen;
    String number = parts.matches() ? parts.group(2) : port.orElse(Integer.toString(usualPort));
    String reachable =
        switch (host) {
          case "", "0.0.0.0" -> "127.0.0.1";
          case "::", "[::]" -> "[::1]";
          default -> host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        };
    return Engine.url("the engine's address", "http://" + reachable + ":" + number);
  }

  /** The first of the keys that the server was told to accept. */
  public Optional<String> key(EngineCommandLine launch) {
    return launch
        .option("--api-key")
        .or(() -> launch.option("--api-key-file").map(file -> Engine.keyIn(Path.of(file))));
  }

  /** What the command lacks, without which parking would fail or spoil the model. */
  public Optional<String> parkingNeeds(EngineCommandLine launch) {
    return Optional.empty();
  }

  /** The paths that web pages and monitors ask for again and again, without /v1 or /api. */
  List<String> polledPaths() {
    return List.of();
  }

  /** The endings of the paths whose answer is a stream of events that never ends. */
  List<String> eventStreams() {
    return List.of();
  }

  /** The paths, with all below them, at which no request needs the GPU, whatever its method. */
  List<String> pathsWithoutGpu() {
    return List.of();
  }

  /** The paths, with all below them, at which models are downloaded or uploaded. */
  List<String> transferPaths() {
    return List.of();
  }

  /** The beginnings of the paths at which a GET does work; empty if they are not known. */
  Optional<List<String>> workingGets() {
    return Optional.of(List.of());
  }

  /** Whether it loads a model only when that is asked for, so that its size differs by run. */
  public boolean loadsOnDemand() {
    return false;
  }

  /** Whether it refuses unknown names in the Host header while it listens on loopback. */
  boolean checksHost() {
    return false;
  }

  /** The option that says what part of a card it takes. */
  public Optional<String> memoryFractionOption() {
    return Optional.empty();
  }

  /**
   * The variables that make the server listen at {@link #address}, where its command leaves that
   * open.
   */
  public Map<String, String> addressVariables(EngineCommandLine launch) {
    return Map.of();
  }

  /** Whether "/" is a page for people. If it is not, clients use it as a health check. */
  boolean hasWebPage() {
    return true;
  }

  @Override
  public final String toString() {
    return name;
  }
}
