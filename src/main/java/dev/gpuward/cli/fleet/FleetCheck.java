package dev.gpuward.cli.fleet;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.fleet.FleetPolicy;
import dev.gpuward.fleet.Health;

/** gpuward fleet check: a custom plugin for node-problem-detector. */
final class FleetCheck implements Command {
  /** Where node-problem-detector cuts a message unless it is told otherwise. */
  private static final int LONGEST_LINE = 80;

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward fleet check --expect-gpus 8", "one line, and the exit code")
        .example("gpuward fleet check --json", "the same, uncut, for a script");
    FleetOptions.describe(FleetOptions.describeExits(syntax));
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    int longest = console.isTerminal() ? Integer.MAX_VALUE : LONGEST_LINE;
    try {
      FleetPolicy policy = FleetOptions.policy(arguments, console);
      Target target = FleetOptions.target(arguments, console);
      return target.print(
          console, host -> report(Health.of(host, policy), target, arguments, longest));
    } catch (Failure e) {
      // The node's condition shows only stdout.
      if (!arguments.has(Flag.JSON) && !console.isTerminal()) {
        console.out().println(Text.ascii("unknown: " + e.getMessage(), longest));
      }
      throw e;
    }
  }

  private static Target.Report report(
      Health health, Target target, Arguments arguments, int longest) {
    int exit = FleetOptions.exit(health.state());
    if (!arguments.has(Flag.JSON)) {
      return new Target.Report(health.line(longest) + "\n", exit);
    }
    return target.json(
        JsonObject.report()
            .put("state", health.state())
            .put("reason", health.reason())
            .put(
                "faults",
                health.faults().stream()
                    .map(
                        fault -> new JsonObject().put("id", fault.id()).put("title", fault.title()))
                    .toList())
            .put("unchecked", health.unchecked()),
        exit);
  }
}
