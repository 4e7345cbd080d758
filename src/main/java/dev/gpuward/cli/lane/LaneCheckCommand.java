package dev.gpuward.cli.lane;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.ListOption;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.cli.frame.Verb;
import dev.gpuward.lane.view.LaneText;
import dev.gpuward.lane.workflow.LaneTable;
import dev.gpuward.lane.workflow.Repository;
import dev.gpuward.lane.workflow.Violation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** gpuward lane check. */
final class LaneCheckCommand implements Command {
  private static final Flag WRITE = new Flag("--write");
  private static final ListOption DOCS = new ListOption("--docs", "FILE");
  private static final ValueOption RUNNERS = new ValueOption("--runners", "FILE");
  private static final ListOption IGNORE = new ListOption("--ignore", "JOB");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward lane check", "the repository in this folder")
        .example("gpuward lane check --write", "rewrite the docs' lane table first")
        .parameters("ROOT", "0..1", "The repository's root; this folder unless given.")
        .option(WRITE, "Rewrite the docs' lane table from the workflows.")
        .option(DOCS, "The page with the table; else it is searched for.")
        .option(RUNNERS, "The runners, as GitHub's API lists them in JSON.")
        .option(IGNORE, "A self-hosted job that is no lane.")
        .option(Flag.JSON, "Print JSON.")
        .exit(FOUND_FAULT, "The contract is breached.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var repository =
        new Repository(
            Path.of(arguments.parameters().stream().findFirst().orElse("")),
            arguments.values(IGNORE));
    List<Path> docs = arguments.values(DOCS).stream().map(Path::of).toList();
    if (arguments.has(WRITE)) {
      new LaneTable(repository, docs)
          .rewrite()
          .forEach(file -> console.tell("rewrote the lane table in " + file));
    }
    List<Violation> violations = repository.check(docs, arguments.path(RUNNERS), optionsByAction());
    Screen screen = console.screen();
    LaneText.checked(screen, repository.laneCount(), violations);
    JsonObject json =
        JsonObject.report()
            .put("lanes", repository.laneCount())
            .put("breaches", violations.stream().map(Violation::json).toList());
    console.out().print(arguments.has(Flag.JSON) ? json : screen);
    return violations.isEmpty() ? FINE : FOUND_FAULT;
  }

  private static Map<String, List<String>> optionsByAction() {
    var names = new TreeMap<String, List<String>>();
    for (Verb action : LaneCommand.ACTIONS) {
      names.put(
          action.name(),
          action.usage("gpuward lane").options().stream()
              .flatMap(option -> option.names().stream())
              .toList());
    }
    return names;
  }
}
