package dev.gpuward.cli.machine;

import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.Section;
import dev.gpuward.survey.view.ExaminationView;
import java.util.List;

/** gpuward examine. */
public final class ExamineCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward examine", "this machine")
        .example("gpuward examine --from gpu.tar.gz --json", "a capture, for a script");
    FocusOptions.describeFolder(syntax);
    FocusOptions.describe(syntax);
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Target target = Target.of(arguments, console);
    return target.print(
        console,
        host -> {
          List<Section> sections =
              Examination.of(new Machine(host, FocusOptions.of(arguments, host)));
          if (arguments.has(Flag.JSON)) {
            return target.json(ExaminationView.json(sections), FINE);
          }
          Screen screen = console.screen();
          ExaminationView.print(sections, screen);
          return target.text(screen, FINE);
        });
  }
}
