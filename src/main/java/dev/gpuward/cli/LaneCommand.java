package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import java.util.List;
import java.util.function.Supplier;

/** gpuward lane, which hands the rest of the line to one of its actions. */
final class LaneCommand implements Command {
  private static final List<Commands.Listed> ACTIONS =
      List.of(
          action(
              "platform",
              "Name this machine's platform, and write platform.json.",
              LanePlatformCommand::new),
          action("preflight", "Wait until each GPU has free memory.", LanePreflightCommand::new),
          action("judge", "Judge test results against expectations.", LaneJudgeCommand::new),
          action("report", "Join the lanes into one grid.", LaneReportCommand::new),
          action("check", "Check that workflows and docs drop no lane.", LaneCheckCommand::new),
          action("add", "Print the lines that add a lane.", LaneAddCommand::new));

  private static Commands.Listed action(String name, String summary, Supplier<Command> command) {
    return new Commands.Listed("Test", name, summary, command);
  }

  @Override
  public void describe(Syntax syntax) {
    ACTIONS.forEach(action -> syntax.example("gpuward lane " + action.name(), action.summary()));
    syntax.command("One of those. `gpuward lane COMMAND --help` has its options.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    String typed = words.isEmpty() ? "" : words.getFirst();
    List<String> names = ACTIONS.stream().map(Commands.Listed::name).toList();
    if (!names.contains(typed)) {
      throw new Failure(
          "lane takes one of " + Text.and(names) + "." + Spelling.suggest(typed, names));
    }
    Commands.Listed action = ACTIONS.get(names.indexOf(typed));
    Command command = action.command().get();
    var syntax = new Syntax("gpuward lane " + typed, action.summary());
    command.describe(syntax);
    return syntax
        .parse(words.subList(1, words.size()), console)
        .map(given -> command.run(given, console))
        .orElse(FINE);
  }
}
