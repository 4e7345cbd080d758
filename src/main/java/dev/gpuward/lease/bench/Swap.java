package dev.gpuward.lease.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.Http;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.wire.Connection;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Two commands or engines trade one card, and each switch is timed. */
public final class Swap {
  private static final long TIMEOUT = Engine.USUAL_LOAD_TIME;

  /** {@code words} are what follows `gpuward run` and its options. */
  public record Contender(String name, List<String> words, Optional<Engine> engine) {
    boolean isEngine() {
      return engine.isPresent();
    }
  }

  /** What an engine is sent, to time its first token. */
  public record Prompt(String path, String body) {}

  public record Result(List<Switch> switches, Optional<Long> largestRamDrop) {}

  private final Bench bench;
  private final Probe probe;
  private final Prompt prompt;
  private final Map<String, Integer> fronts = new HashMap<>();
  private final Set<String> everStarted = new HashSet<>();

  public Swap(Bench bench, Probe probe, Prompt prompt) {
    this.bench = bench;
    this.probe = probe;
    this.prompt = prompt;
  }

  /**
   * Runs the cycles. The start of the first holder is not timed, because nothing is handed over
   * then.
   */
  public Result run(Contender a, Contender b, int cycles, Host proc, Consumer<String> progress)
      throws IOException {
    var switches = new ArrayList<Switch>();
    try (var gauge = new MemoryWatcher(probe, proc)) {
      bringIn(a, Optional.empty());
      for (int turn = 0; turn < 2 * cycles; turn++) {
        Contender next = turn % 2 == 0 ? b : a;
        Contender last = turn % 2 == 0 ? a : b;
        progress.accept("switch " + (turn + 1) + " of " + 2 * cycles + ", to " + next.name());
        boolean isCold = !everStarted.contains(next.name());
        Instant began = Instant.now();
        Optional<Instant> token = bringIn(next, Optional.of(last));
        switches.add(timed(next.name(), last.name(), began, token, isCold, gauge));
      }
      return new Result(switches, gauge.largestRamDrop());
    }
  }

  /**
   * Starts a contender. If it is an engine, this returns the time at which its first token came.
   */
  private Optional<Instant> bringIn(Contender next, Optional<Contender> last) throws IOException {
    Instant began = Instant.now();
    everStarted.add(next.name());
    // A job is never stopped for another of the same priority, so we stop it ourselves once the
    // other is waiting.
    last.filter(holder -> !holder.isEngine())
        .ifPresent(
            job ->
                Thread.ofPlatform()
                    .daemon()
                    .start(
                        () -> {
                          while (bench.first(next.name(), began, "waiting").isEmpty()) {
                            Durations.pause(1);
                          }
                          bench.ask(Connection.request("stop").put("name", job.name()));
                        }));
    if (next.isEngine()) {
      return Optional.of(firstToken(front(next), next.engine().orElseThrow().http()));
    }
    bench.await(
        "the grant of " + next.name(),
        TIMEOUT,
        start(next, List.of()),
        () -> bench.first(next.name(), began, "granted"));
    // The command needs a moment to allocate its memory, or there would be no release to measure.
    Durations.pause(300);
    return Optional.empty();
  }

  private Process start(Contender contender, List<String> options) throws IOException {
    List<String> run =
        List.of(
            "run",
            "--gpu",
            probe.card().address().toString(),
            "--as",
            contender.name(),
            "--priority",
            "interactive",
            "--fail-closed");
    return bench.start(
        contender.name(),
        Stream.of(run, options, contender.words()).flatMap(List::stream).toList(),
        Map.of());
  }

  private int front(Contender engine) throws IOException {
    Integer known = fronts.get(engine.name());
    if (known != null) {
      return known;
    }
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    bench.await(
        "the front of " + engine.name(),
        Durations.MINUTE,
        start(engine, List.of("--front", Integer.toString(port))),
        () ->
            new Http(URI.create("http://127.0.0.1:" + port), Optional.empty()).listens()
                ? Optional.of(port)
                : Optional.empty());
    fronts.put(engine.name(), port);
    return port;
  }

  /** A comment that only keeps the stream alive is no token. */
  private Instant firstToken(int port, Http engine) throws IOException {
    var connection =
        (HttpURLConnection)
            URI.create("http://127.0.0.1:" + port + prompt.path())
                .toURL()
                .openConnection(java.net.Proxy.NO_PROXY);
    engine.authorize(connection);
    connection.setDoOutput(true);
    connection.setReadTimeout((int) TIMEOUT);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.getOutputStream().write(prompt.body().getBytes(UTF_8));
    if (connection.getResponseCode() != 200) {
      throw new Failure(
          "the engine answers "
              + connection.getResponseCode()
              + " to "
              + prompt.path()
              + ". Give it another request with --path and --body.");
    }
    try (var lines =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
      return lines
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith(":"))
          .map(_ -> Instant.now())
          .reduce((first, _) -> first)
          .orElseThrow(() -> new Failure("the engine's answer to " + prompt.path() + " is empty"));
    }
  }

  private Switch timed(
      String next,
      String last,
      Instant began,
      Optional<Instant> token,
      boolean isCold,
      MemoryWatcher gauge) {
    Instant granted =
        time(next, began, "granted")
            .orElseThrow(() -> new Failure(next + " answered without having had the card"));
    Optional<Instant> exit = time(last, began, "released", "unloaded");
    List<Optional<Instant>> ends =
        List.of(
            time(last, began, "yielded").or(() -> time(last, began, "draining")),
            exit,
            exit.flatMap(moment -> gauge.freedBetween(moment, granted)),
            Optional.of(granted),
            time(next, began, "ready", "resumed"),
            token);
    return new Switch(
        next,
        isCold ? "cold" : time(next, began, "resumed").isPresent() ? "resumed" : "reloaded",
        Switch.between(time(next, began, "waiting").orElse(began), ends),
        gauge.usedAt(granted).map(Memory::vram));
  }

  private Optional<Instant> time(String name, Instant since, String... kinds) {
    return bench.first(name, since, kinds).map(Bench.Moment::time);
  }
}
