package dev.gpuward.cli.frame;

import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Collects a command's {@link Usage}. */
public final class Syntax {
  private final String name;
  private final String summary;
  private final List<Usage.Example> examples = new ArrayList<>();
  private final List<Usage.Option> options = new ArrayList<>();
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

  /** {@code names} is such as "-v --verbose". */
  public Syntax flag(String names, String help) {
    return add(names, Usage.Takes.NOTHING, "", help);
  }

  public Syntax option(String names, String label, String help) {
    return add(names, Usage.Takes.ONE, label, help);
  }

  /** Its value may be left out, and is then empty. */
  public Syntax optionalValue(String names, String label, String help) {
    return add(names, Usage.Takes.ONE_OR_NOTHING, label, help);
  }

  /** It may be repeated, and each value may be several with commas. */
  public Syntax list(String names, String label, String help) {
    return add(names, Usage.Takes.LIST, label, help);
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

  public Syntax handsOverTo(List<Verb> named) {
    verbs = named;
    return actions(named.stream().map(Verb::name).toList()).command("");
  }

  public Syntax exit(int code, String meaning) {
    exits.put(code, meaning);
    return this;
  }

  private Syntax add(String names, Usage.Takes takes, String label, String help) {
    options.add(new Usage.Option(Text.words(names), takes, label, help));
    return this;
  }

  /** With the options that every command has. */
  public Usage usage() {
    flag("--debug", "Show a stack trace if gpuward fails.").flag("-h --help", "Show this help.");
    return new Usage(name, summary, examples, parameters, actions, verbs, options, exits);
  }
}
