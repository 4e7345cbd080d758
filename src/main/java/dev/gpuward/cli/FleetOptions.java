package dev.gpuward.cli;

import dev.gpuward.base.Durations;
import dev.gpuward.fleet.AtomicFile;
import dev.gpuward.fleet.Health;
import dev.gpuward.fleet.Policy;
import dev.gpuward.fleet.survey.Member;
import dev.gpuward.stack.Demands;

/** What the fleet commands share: a site's policy, the machine, and where results go. */
final class FleetOptions {
  private FleetOptions() {}

  /** The doctor has these too. */
  static void describeDemands(Syntax syntax) {
    syntax
        .option("--expect-gpus", "N", "How many GPUs there should be.")
        .option(
            "--since", "DURATION", "Forget hangs that passed longer ago than this, such as 1h.");
  }

  static void describe(Syntax syntax) {
    describeDemands(syntax);
    Config.describe(
        syntax
            .list("--unfit", "ID", "More entries that make a node unfit.")
            .list("--tolerate", "ID", "Entries that do not."));
  }

  static Demands demands(Arguments arguments) {
    return new Demands(
        arguments.value("--expect-gpus").map(text -> Policy.gpuCount("--expect-gpus", text)),
        arguments.value("--since").map(text -> Durations.parse("--since", text)),
        false);
  }

  /** The config's own policy. Any mistake in its [fleet] table is a {@link Failure}. */
  static Policy policy(Config config) {
    return config.top().flatMap(top -> top.section("fleet")).map(Policy::read).orElse(Policy.USUAL);
  }

  static Policy policy(Arguments arguments, Console console) {
    Demands flags = demands(arguments);
    return policy(Config.load(arguments, console))
        .demanding(flags.gpus(), flags.sinceMillis())
        .changing(
            Policy.ids("--unfit", arguments.values("--unfit")),
            Policy.ids("--tolerate", arguments.values("--tolerate")));
  }

  static Target target(Arguments arguments, Console console) {
    return Target.of(arguments, console, Member::scout);
  }

  /** To the file that --output names, or else to stdout. */
  static void deliver(String text, Arguments arguments, Console console) {
    arguments
        .path("--output")
        .ifPresentOrElse(file -> AtomicFile.write(file, text), () -> console.out().print(text));
  }

  static int exit(Health.State state) {
    if (state == Health.State.UNKNOWN) {
      return Command.COULD_NOT;
    }
    return state == Health.State.FIT ? Command.FINE : Command.FOUND_FAULT;
  }
}
