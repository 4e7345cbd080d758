package dev.gpuward.cli.machine;

import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.runtime.Inspection;
import dev.gpuward.runtime.view.InspectionText;
import java.util.List;

/** gpuward runtime inspect. */
final class RuntimeInspect implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward runtime inspect libggml-hip.so", "its backend, gfx targets and needs")
        .parameters("PATH", "1", "A library, or a folder of builds.");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var place = new BuildLocation(arguments, console);
    List<Inspection> found = place.read((host, paths) -> Inspection.of(host, paths.getFirst()));
    return place.print(
        arguments.has(Flag.JSON),
        json -> json.inspection(found),
        screen -> InspectionText.print(screen, found),
        FINE);
  }
}
