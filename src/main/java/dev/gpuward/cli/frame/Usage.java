package dev.gpuward.cli.frame;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * All that a command accepts. The parser, the help, the man pages, the reference and completion are
 * made from it.
 *
 * @param name such as "gpuward lane judge"
 * @param actions the words of which its first parameter must be one
 * @param verbs those of its actions that have options of their own
 * @param exits what each exit code means
 */
public record Usage(
    String name,
    String summary,
    List<Example> examples,
    Optional<Parameters> parameters,
    List<String> actions,
    List<Verb> verbs,
    List<OptionHelp> options,
    SortedMap<Integer, String> exits) {
  public record Example(String command, String purpose) {}

  /**
   * The words of a command that are no options.
   *
   * @param arity such as "0..1" or "1..*"
   * @param endOptions whether the first of them ends the options, as another program's name does
   */
  public record Parameters(String label, String arity, String help, boolean endOptions) {
    boolean allows(int count) {
      List<String> ends = Text.split(arity.replace("..", " "), ' ');
      return count >= Integer.parseInt(ends.getFirst())
          && (ends.getLast().equals("*") || count <= Integer.parseInt(ends.getLast()));
    }

    /** Such as "[DIR]" or "FILE...". */
    public String synopsis() {
      String words = label + (arity.endsWith("*") && !label.contains(" ") ? "..." : "");
      return arity.startsWith("0") ? "[" + words + "]" : words;
    }
  }

  public enum Takes {
    NOTHING,
    ONE,
    ONE_OR_NOTHING,
    LIST
  }

  /** An option, and what one command's help says of it. */
  public record OptionHelp(Option option, String help) {
    public List<String> names() {
      return option.names();
    }

    public String label() {
      return option.label();
    }

    public Takes takes() {
      return option.takes();
    }

    /** Such as "-o, --output FILE". */
    public String synopsis() {
      return (String.join(", ", names())
              + " "
              + (takes() == Takes.ONE_OR_NOTHING ? "[" + label() + "]" : label())
              + (takes() == Takes.LIST ? ",..." : ""))
          .strip();
    }
  }

  public String synopsis() {
    return name
        + (verbs.isEmpty()
            ? " [OPTIONS]" + parameters.map(words -> " " + words.synopsis()).orElse("")
            : " ACTION [OPTIONS]");
  }

  public List<Usage> children() {
    return verbs.stream().map(verb -> verb.usage(name)).toList();
  }

  /** This command, and all that are under it. */
  public Stream<Usage> withDescendants() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Usage::withDescendants));
  }

  public Optional<OptionHelp> option(String typed) {
    return options.stream().filter(option -> option.names().contains(typed)).findAny();
  }
}
