package dev.gpuward.cli.manual;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Resources;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Usage;
import java.util.List;

/** gpuward completion. The scripts only ask gpuward, so they are never stale. */
public final class CompletionCommand implements Command {
  private static final Flag WORDS = new Flag("--words");

  static final List<String> SHELLS = List.of("bash", "zsh", "fish");

  private final Usage gpuward;

  public CompletionCommand(Usage gpuward) {
    this.gpuward = gpuward;
  }

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("source <(gpuward completion bash)", "in ~/.bashrc; the same for zsh")
        .example("gpuward completion fish | source", "in config.fish")
        .parameters(
            "SHELL [WORD...]",
            "1..*",
            "bash, zsh or fish. The .deb puts all three in place, and install.sh those of bash and fish.")
        .actions(SHELLS)
        .option(WORDS, "For the scripts: list what can complete the last of the words after --.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    if (arguments.has(WORDS)) {
      new Completer(gpuward, console)
          .complete(words)
          .forEach(
              offer ->
                  console
                      .out()
                      .println(Text.safe(offer.word()) + "\t" + Text.safe(offer.meaning())));
    } else if (words.size() == 1) {
      console.out().print(script(Spelling.choose("the shell", words.getFirst(), SHELLS)));
    } else {
      throw new Failure("name one shell: bash, zsh or fish");
    }
    return FINE;
  }

  static String script(String shell) {
    return Resources.text(CompletionCommand.class, "completion." + shell);
  }
}
