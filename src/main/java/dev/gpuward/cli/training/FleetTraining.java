package dev.gpuward.cli.training;

import dev.gpuward.cli.Main;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.survey.sample.Samples;
import java.nio.file.Path;
import java.util.List;

/** What the fleet commands' start-up cache holds. */
final class FleetTraining {
  private FleetTraining() {}

  static void run(Path folder, Path root) {
    for (String action : List.of("check", "metrics", "labels", "slurm")) {
      run("fleet", action);
      run("fleet", action, "--root", root.toString(), "--expect-gpus", "3", "--since", "1h");
      Samples.NAMES.forEach(sample -> run("fleet", action, "--demo", sample));
    }
    // A file that is no socket: dialling it loads the code for one.
    run("fleet", "metrics", "--demo", "--socket", root.resolve(".dockerenv").toString());
    run("fleet", "metrics", "--demo", "--output", folder.resolve("gpuward.prom").toString());
  }

  private static void run(String... words) {
    Main.run(List.of(words), Console.system());
  }
}
