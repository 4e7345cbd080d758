package dev.gpuward.cli.lane;

import dev.gpuward.cli.frame.Group;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Verb;
import java.util.List;

/** gpuward lane. */
public final class LaneCommand extends Group {
  static final List<Verb> ACTIONS =
      List.of(
          new Verb(
              "init", "Write a workflow with lanes, and all that it needs.", LaneInitCommand::new),
          new Verb(
              "platform",
              "Name this machine's platform, and write platform.json.",
              LanePlatformCommand::new),
          new Verb("preflight", "Wait until each GPU has free memory.", LanePreflightCommand::new),
          new Verb("judge", "Judge test results against expectations.", LaneJudgeCommand::new),
          new Verb("report", "Join the lanes into one grid.", LaneReportCommand::new),
          new Verb("check", "Check that workflows and docs drop no lane.", LaneCheckCommand::new),
          new Verb("add", "Add a lane, or print the lines that would.", LaneAddCommand::new));

  public LaneCommand() {
    super("lane", ACTIONS.toArray(Verb[]::new));
  }

  @Override
  public void describe(Syntax syntax) {
    super.describe(
        syntax
            .example(
                "gpuward lane init --expect mi300x,mi350p", "set up hardware CI in this repository")
            .example("gpuward lane platform", "what kind of machine is this?")
            .example("gpuward lane judge junit.xml", "did its tests pass?"));
  }
}
