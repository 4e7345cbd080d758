package dev.gpuward.cli.serve;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.lease.Leasing;
import dev.gpuward.lease.wire.ControlSockets;
import dev.gpuward.lease.wire.Dialer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** gpuward unload. */
public final class UnloadCommand implements Command {
  private static final Flag ALL = new Flag("--all");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward unload chat", "free its memory; the next request loads it again")
        .example("gpuward unload --all", "the same for every engine")
        .parameters("NAME", "0..1", "The name of an entry, or of one of its models.")
        .option(ALL, "Unload every engine of yours that `serve` or a front runs.")
        .option(Flag.JSON, "Print JSON.");
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Dialer dialer = Leasing.dialer(arguments, console);
    Optional<String> name = arguments.parameters().stream().findFirst();
    if (name.isPresent() == arguments.has(ALL)) {
      throw new Failure("name one engine, as in `gpuward unload chat`, or give --all");
    }
    ControlSockets sockets = ControlSockets.of(console.environment());
    ControlSockets.Unloaded unloaded = unload(sockets, name, console);
    List<JsonValue> engines = unloaded.engines();
    if (!unloaded.silentPids().isEmpty() && (name.isEmpty() || engines.isEmpty())) {
      throw new Failure(
          "no answer came from pid "
              + Text.or(unloaded.silentPids())
              + ". A process that is suspended cannot unload its engines."
              + (engines.stream().anyMatch(engine -> engine.isSet("was_running"))
                  ? " All other engines are unloaded."
                  : ""));
    }
    if (engines.isEmpty() && name.isPresent()) {
      throw unknown(name.get(), sockets.list(console::tell).engines());
    }
    awaitMemory(dialer, engines.stream().map(engine -> engine.get("name").text()).toList());
    if (arguments.has(Flag.JSON)) {
      console.out().print(JsonObject.report().put("engines", engines));
      return FINE;
    }
    Screen screen = console.screen();
    for (JsonValue engine : engines) {
      if (engine.isSet("was_running")) {
        screen.line(engine.get("name").text() + " is unloaded. The next request loads it again.");
      } else if (name.isPresent()) {
        screen.line(engine.get("name").text() + " was not loaded.");
      }
    }
    console.out().print(screen.toString().isEmpty() ? "No engine was loaded.\n" : screen);
    return FINE;
  }

  private static ControlSockets.Unloaded unload(
      ControlSockets sockets, Optional<String> name, Console console) {
    var done = new CompletableFuture<Boolean>();
    var _ =
        done.completeOnTimeout(false, 1, TimeUnit.SECONDS)
            .thenAccept(
                isDone -> {
                  if (!isDone) {
                    console.tell(
                        "waiting for an answer. Requests that are running are finished first.");
                  }
                });
    try {
      return sockets.unload(name);
    } finally {
      done.complete(true);
    }
  }

  /** The daemon ends the state "releasing" by itself, when the memory is back or overdue. */
  private static void awaitMemory(Dialer dialer, List<String> names) {
    while (dialer.isAnswered()
        && dialer.status().items("leases").stream()
            .filter(lease -> names.contains(lease.get("name").text()))
            .anyMatch(lease -> lease.get("state").text().equals("releasing"))) {
      Durations.pause(100);
    }
  }

  private static Failure unknown(String name, List<JsonValue> engines) {
    List<String> names = engines.stream().map(engine -> engine.get("name").text()).toList();
    return new Failure(
        "there is no engine or model "
            + name
            + (names.isEmpty()
                ? ": no `gpuward serve` or front of yours has any. To end a lease, use `gpuward stop`."
                : "." + Spelling.suggest(name, names) + " See `gpuward status`."));
  }
}
