package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import java.util.List;
import java.util.function.Supplier;

/** gpuward fleet, whose actions each have options of their own. */
final class FleetCommand implements Command {
  private static final List<Commands.Listed> ACTIONS =
      List.of(
          action("metrics", "Give GPUs, findings and leases to Prometheus.", FleetMetrics::new),
          action("slurm", "Print gres.conf, or drain and undrain this node.", FleetSlurm::new),
          action("labels", "Print labels for Node Feature Discovery.", FleetLabels::new),
          action("check", "Exit 0 if this node is fit, 1 if unfit, 2 if unknown.", FleetCheck::new),
          action("survey", "Compare many captures or ssh hosts.", FleetSurvey::new));

  private static Commands.Listed action(String name, String summary, Supplier<Command> command) {
    return new Commands.Listed("Fleet", name, summary, command);
  }

  @Override
  public void describe(Syntax syntax) {
    ACTIONS.forEach(action -> syntax.example("gpuward fleet " + action.name(), action.summary()));
    syntax.command("One of those, and its options: see `gpuward fleet check --help`.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    String name = words.isEmpty() ? "" : words.getFirst();
    List<String> names = ACTIONS.stream().map(Commands.Listed::name).toList();
    if (!names.contains(name)) {
      throw new Failure(
          "fleet takes one of " + Text.and(names) + "." + Spelling.suggest(name, names));
    }
    Commands.Listed action = ACTIONS.get(names.indexOf(name));
    Command command = action.command().get();
    var syntax = new Syntax("gpuward fleet " + name, action.summary());
    command.describe(syntax);
    FleetOptions.describe(syntax);
    int exit =
        syntax
            .parse(words.subList(1, words.size()), console)
            .map(given -> command.run(given, console))
            .orElse(FINE);
    // A JVM that fails exits 1 too, so the launcher may ask for another code, and turn it back.
    return exit == FOUND_FAULT ? Integer.getInteger("gpuward.unfit", FOUND_FAULT) : exit;
  }
}
