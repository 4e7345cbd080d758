package dev.gpuward.cli.machine;

import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.Host;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.survey.Difference;
import dev.gpuward.survey.view.DifferenceView;
import java.nio.file.Path;
import java.util.List;

/** gpuward diff. */
public final class DiffCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward diff good.tar.gz", "since that capture, on this machine")
        .example("gpuward diff good.tar.gz bad.tar.gz", "between two captures")
        .parameters(
            "CAPTURE", "1..2", "The earlier state, and the later one if that is not this machine.")
        .exit(FINE, "Nothing that matters differs.")
        .exit(FOUND_FAULT, "Something does.");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<Host> captures =
        arguments.parameters().stream().map(file -> CaptureReader.open(Path.of(file))).toList();
    Target target = Target.of(arguments, console);
    if (captures.size() == 2 && target.kind() != Target.Kind.LIVE) {
      throw new Failure("diff compares two machines, and three were named");
    }
    Host earlier = captures.getFirst();
    Difference difference;
    if (captures.size() == 2 || target.kind() == Target.Kind.CAPTURE) {
      Host later = captures.size() == 2 ? captures.getLast() : target.source().read(host -> host);
      difference = Difference.betweenCaptures(earlier, later);
    } else {
      difference =
          Difference.between(
              Difference.State.ofCapture(earlier),
              target.source().read(host -> Difference.State.ofMachine(host, earlier)));
    }
    console
        .out()
        .print(
            arguments.has(Flag.JSON)
                ? DifferenceView.json(difference)
                : target.text(DifferenceView.text(difference, console.screen()), FINE).text());
    return difference.matters() ? FOUND_FAULT : FINE;
  }
}
