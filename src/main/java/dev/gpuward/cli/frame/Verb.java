package dev.gpuward.cli.frame;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A command by its name. Its code is loaded only when it is asked for. */
public record Verb(String name, String summary, Supplier<Command> command) {
  /** {@code parent} is what is typed before its name, such as "gpuward lane". */
  public Usage usage(String parent) {
    var syntax = new Syntax(parent + " " + name, summary);
    Command loaded = command.get();
    loaded.describe(
        syntax
            .exit(Command.FINE, "Done.")
            .exit(
                loaded.failureCode(), "Wrong usage, bad input, or gpuward could not do its job."));
    return syntax.usage();
  }

  /** Empty once it has printed the help that was asked for. */
  public Optional<Arguments> parse(String parent, List<String> words, Console console) {
    return new Parser(usage(parent)).parse(words, console);
  }

  public int run(Optional<Arguments> arguments, Console console) {
    return arguments.map(given -> command.get().run(given, console)).orElse(Command.FINE);
  }
}
