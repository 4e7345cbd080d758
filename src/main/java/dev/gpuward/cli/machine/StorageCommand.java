package dev.gpuward.cli.machine;

import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.Host;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.view.StorageJson;
import dev.gpuward.storage.view.StorageText;
import java.util.List;

/** gpuward storage. */
public class StorageCommand implements Command {
  private static final Flag QUIET = new Flag("-q --quiet");
  static final Flag VERBOSE = new Flag("-v --verbose");

  private record Outcome(Target.Report report, List<String> warnings) {}

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward storage", "every volume")
        .example("gpuward storage /data/set", "can this use the fastpath, and if not, what can?")
        .example("gpuward storage -v --demo server", "a sample machine, with each stack drawn")
        .parameters("PATH", "0..*", "Answer only for the volumes that hold these.");
    Target.describe(describeDetail(syntax));
  }

  static Syntax describeDetail(Syntax syntax) {
    return syntax
        .option(QUIET, "Give only the exit code, and warnings.")
        .option(VERBOSE, "Say more, and list the HIP libraries.")
        .exit(FINE, "All four checks are true.")
        .exit(FOUND_FAULT, "One is false or unknown.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.allowOneOf(List.of(QUIET, VERBOSE));
    arguments.allowOneOf(List.of(QUIET, Flag.JSON));
    Target target = Target.of(arguments, console, _ -> {});
    Outcome outcome =
        target
            .source()
            .read(
                host -> {
                  StorageReadiness readiness = StorageReadiness.of(host, arguments.parameters());
                  int exit = readiness.isReady() ? FINE : FOUND_FAULT;
                  return new Outcome(
                      arguments.has(QUIET)
                          ? new Target.Report("", exit)
                          : report(host, readiness, target, arguments, console.screen(), exit),
                      warnings(readiness));
                });
    outcome.warnings().forEach(warning -> console.tell("warning: " + warning));
    console.out().print(outcome.report().text());
    return outcome.report().exit();
  }

  List<String> warnings(StorageReadiness readiness) {
    return readiness.warnings();
  }

  Target.Report report(
      Host host,
      StorageReadiness readiness,
      Target target,
      Arguments arguments,
      Screen screen,
      int exit) {
    if (arguments.has(Flag.JSON)) {
      return target.json(StorageJson.of(readiness), exit);
    }
    new StorageText(readiness, screen).print(arguments.has(VERBOSE));
    return target.text(screen, exit);
  }
}
