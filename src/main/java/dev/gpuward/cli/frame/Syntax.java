package dev.gpuward.cli.frame;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Collects a command's {@link Usage}. */
public final class Syntax {
  public static final Flag DEBUG = new Flag("--debug");
  static final Flag HELP = new Flag("-h --help");

  private final String name;
  private final String summary;
  private final List<Usage.Example> examples = new ArrayList<>();
  private final List<Usage.OptionHelp> options = new ArrayList<>();
  private final SortedMap<Integer, String> exits = new TreeMap<>();
  private Optional<Usage.Parameters> parameters = Optional.empty();
  private List<String> actions = List.of();
  private List<Verb> verbs = List.of();

  public Syntax(String name, String summary) {
    this.name = name;
    this.summary = summary;
  }

  public Syntax example(String command, String purpose) {
    examples.add(new Usage.Example(command, purpose));
    return this;
  }

  public Syntax option(Option option, String help) {
    options.add(new Usage.OptionHelp(option, help));
    return this;
  }

  /** {@code arity} is such as "0..1" or "1..*". */
  public Syntax parameters(String label, String arity, String help) {
    parameters = Optional.of(new Usage.Parameters(label, arity, help, false));
    return this;
  }

  /** Another program's command line, which begins at the first word that is not an option. */
  public Syntax command(String help) {
    parameters = Optional.of(new Usage.Parameters("COMMAND", "0..*", help, true));
    return this;
  }

  /** The first parameter is one of these. */
  public Syntax actions(List<String> names) {
    actions = names;
    return this;
  }

  /** The first parameter names one of these commands. */
  public Syntax subcommands(List<Verb> named) {
    verbs = named;
    return actions(named.stream().map(Verb::name).toList());
  }

  /**
   * Like {@link #subcommands}, but all that follows the subcommand's name is left for it to parse.
   */
  public Syntax handsOverTo(List<Verb> named) {
    return subcommands(named).command("");
  }

  public Syntax exit(int code, String meaning) {
    exits.put(code, meaning);
    return this;
  }

  /** With the options that every command has. */
  public Usage usage() {
    option(DEBUG, "Show a stack trace if gpuward fails.").option(HELP, "Show this help.");
    return new Usage(name, summary, examples, parameters, actions, verbs, options, exits);
  }
}
