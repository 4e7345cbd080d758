package dev.gpuward.cli;

import dev.gpuward.base.Screen;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.view.GpusJson;
import dev.gpuward.gpu.view.GpusText;

/** gpuward gpus. */
final class GpusCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward gpus", "this machine")
        .example("gpuward gpus --json", "the same, for a script")
        .example("gpuward gpus --demo healthy", "a sample machine");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Target target = Target.of(arguments, console, _ -> {});
    return target.print(
        console,
        host -> {
          if (arguments.has("--json")) {
            return target.json(GpusJson.of(host, new Inventory(host)), FINE);
          }
          Screen screen = console.screen();
          new GpusText(host, screen).print(new Inventory(host));
          return target.text(screen, FINE);
        });
  }
}
