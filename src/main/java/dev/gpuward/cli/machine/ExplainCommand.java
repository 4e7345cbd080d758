package dev.gpuward.cli.machine;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.view.CatalogView;
import java.util.List;
import java.util.Optional;

/** gpuward explain. */
public final class ExplainCommand implements Command {
  private static final Flag MARKDOWN = new Flag("--markdown");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward explain", "list them")
        .example("gpuward explain render-group", "describe one")
        .parameters("ID", "0..1", "A check's id, or the id that AMD's rocm-cli has for it.")
        .option(Flag.JSON, "Print JSON.")
        .option(MARKDOWN, "Print the manual's page of all checks.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.allowOneOf(List.of(Flag.JSON, MARKDOWN));
    Optional<List<RuleInfo>> named =
        arguments.parameters().stream().findFirst().map(Catalog::named);
    if (named.isPresent() && arguments.has(MARKDOWN)) {
      throw new Failure("--markdown prints every check, and takes no id");
    }
    Screen screen = console.screen();
    named.ifPresentOrElse(
        entries ->
            entries.forEach(
                entry ->
                    CatalogView.describe(
                        entry, screen.toString().isEmpty() ? screen : screen.blank())),
        () -> CatalogView.list(screen));
    console
        .out()
        .print(
            arguments.has(Flag.JSON)
                ? CatalogView.json(named.orElseGet(Catalog::infos))
                : arguments.has(MARKDOWN) ? CatalogView.page() : screen);
    return FINE;
  }
}
