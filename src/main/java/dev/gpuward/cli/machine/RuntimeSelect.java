package dev.gpuward.cli.machine;

import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.ListOption;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.host.Host;
import dev.gpuward.runtime.BuildSelection;
import dev.gpuward.runtime.Choice;
import dev.gpuward.runtime.GpuEvidence;
import dev.gpuward.runtime.view.SelectionText;
import java.util.List;

/** gpuward runtime select. */
final class RuntimeSelect implements Command {
  private static final Flag PATH = new Flag("--path");
  private static final Flag STRICT = new Flag("--strict");
  private static final ValueOption CHOOSE = new ValueOption("--choose", "CHOICE");
  private static final ListOption TARGET = new ListOption("--target", "GFX");
  private static final ListOption OVERRIDE = new ListOption("--override", "GPU=GFX");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward runtime select builds/*", "the build that fits, and why not the others")
        .parameters("DIR", "1..*", "The builds' folders.")
        .exit(FOUND_FAULT, "No build was chosen.")
        .option(CHOOSE, "auto, a backend, cuda12, rocm7 or exact:ID.")
        .option(TARGET, "A GPU's target, besides those that are found.")
        .option(OVERRIDE, "One GPU's target, as in card0=gfx1030.")
        .option(PATH, "Print only the chosen folder.")
        .option(STRICT, "Exit 1 if the CPU is chosen although there is a GPU.");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.allowOneOf(List.of(PATH, Flag.JSON));
    var place = new BuildLocation(arguments, console);
    Choice choice = arguments.value(CHOOSE).map(Choice::parse).orElse(Choice.AUTO);
    GpuEvidence evidence = place.machine().read(host -> stated(host, arguments));
    BuildSelection selection =
        place.read((host, paths) -> BuildSelection.of(host, paths, evidence, choice));
    boolean fails =
        selection.chosen().isEmpty() || (arguments.has(STRICT) && selection.leavesGpuIdle());
    int exit = fails ? FOUND_FAULT : FINE;
    if (!arguments.has(PATH)) {
      return place.print(
          arguments.has(Flag.JSON),
          json -> json.selection(selection),
          screen -> SelectionText.print(screen, selection, place.os()),
          exit);
    }
    SelectionText.warnings(selection, place.os()).forEach(console::tell);
    if (!fails) {
      console
          .out()
          .println(Text.safe(selection.chosen().orElseThrow().build().path().shownOn(place.os())));
    }
    return exit;
  }

  private static GpuEvidence stated(Host host, Arguments arguments) {
    GpuEvidence evidence = GpuEvidence.of(host);
    for (String override : arguments.values(OVERRIDE)) {
      evidence = evidence.withOverride(override, host::variable);
    }
    for (String target : arguments.values(TARGET)) {
      evidence = evidence.withTarget(target);
    }
    return evidence;
  }
}
