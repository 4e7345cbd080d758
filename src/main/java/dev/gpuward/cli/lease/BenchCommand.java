package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.base.TomlSection;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.bench.Bench;
import dev.gpuward.lease.bench.Swap;
import dev.gpuward.lease.engine.Launch;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.run.Progress;
import dev.gpuward.lease.view.SwapView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** gpuward bench. */
public final class BenchCommand implements Command {
  private static final List<String> ACTIONS = List.of("swap", "allocation");
  private static final List<String> IDLERS = List.of("sleep 3600", "sleep 3600");
  private static final String PROMPT =
      "{\"prompt\": \"Hello\", \"max_tokens\": 8, \"stream\": true}";

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward bench swap chat image", "time two entries trading a card")
        .example("gpuward bench allocation", "read the cards and their clients")
        .parameters(
            "ACTION", "1..*", "swap, perhaps with two entries or quoted commands; or allocation.")
        .actions(ACTIONS)
        .exit(FOUND_FAULT, "For allocation: a card cannot be read, or the check failed.")
        .option("--gpu", "GPU", "Which card. By default, the first that is discrete.")
        .option("--cycles", "N", "swap: how often there and back (5).")
        .option("--path", "PATH", "swap: where an engine is asked for a token (/v1/completions).")
        .option("--body", "JSON", "swap: what it is sent.")
        .flag("--allow-allocation", "allocation: really hand 64 MiB from one child to another.")
        .option("-o --output", "DIR", "A new folder for the logs, and allocation's report.json.")
        .flag("--json", "Print JSON.");
    Leasing.describeSocket(DaemonOptions.describeCards(syntax));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    boolean isSwap =
        Spelling.choose("the action", arguments.parameters().getFirst(), ACTIONS).equals("swap");
    var workshop = new Workshop(Leasing.settings(arguments, console), console);
    try {
      return isSwap
          ? swap(workshop, arguments, console)
          : new AllocationCheck(workshop, console).run();
    } catch (IOException e) {
      throw Failure.of("the benchmark failed", e);
    }
  }

  private static int swap(Workshop workshop, Arguments arguments, Console console)
      throws IOException {
    List<String> named = arguments.parameters().subList(1, arguments.parameters().size());
    if (!named.isEmpty() && named.size() != 2) {
      throw new Failure("`bench swap` takes two entries or commands, or none");
    }
    Settings settings = workshop.settings();
    Swap.Contender a = contender("A", (named.isEmpty() ? IDLERS : named).getFirst(), settings);
    Swap.Contender b = contender("B", (named.isEmpty() ? IDLERS : named).getLast(), settings);
    int cycles = settings.count("--cycles").orElse(5);
    Probe probe = workshop.chosenCard();
    Workshop.sample(probe);
    Path folder = workshop.newFolder(() -> Files.createTempDirectory("gpuward-swap-"));
    var progress = new Progress(console.err(), false);
    Swap.Result result;
    try (Bench bench = workshop.bench(folder)) {
      result =
          new Swap(
                  bench.serve(workshop.daemonOptions(probe)),
                  probe,
                  new Swap.Prompt(
                      settings.text("--path").orElse("/v1/completions"),
                      settings.text("--body").orElse(PROMPT)))
              .run(
                  a, b, cycles, Leasing.thisMachine(console), step -> progress.waiting(step, step));
    }
    progress.note("the logs are in " + folder);
    console
        .out()
        .print(
            arguments.has("--json")
                ? SwapView.json(result, workshop.report(probe))
                : SwapView.text(result, probe.card(), console.screen()));
    return FINE;
  }

  private static Swap.Contender contender(String name, String typed, Settings settings) {
    TomlSection entry = settings.config().entries("run").get(typed);
    RunOptions options =
        entry == null ? new RunOptions(settings) : RunOptions.ofEntry(settings, entry);
    List<String> command = entry == null ? Text.words(typed) : options.command();
    List<String> words =
        entry == null
            ? Stream.concat(Stream.of("--"), command.stream()).toList()
            : List.of("--config", settings.config().file().orElseThrow().toString(), typed);
    return new Swap.Contender(
        name,
        words,
        new EngineOptions(options.settings()).engine(new Launch(command, settings.environment())));
  }
}
