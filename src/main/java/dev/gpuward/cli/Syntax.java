package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** A command's options. picocli's builder is used since its annotations are slow to start. */
final class Syntax {
  private final CommandSpec spec = CommandSpec.create();
  private final List<String> description = new ArrayList<>();

  Syntax(String name, String summary) {
    spec.name(name)
        .usageMessage()
        .sortOptions(false)
        .abbreviateSynopsis(true)
        .width(90)
        .longOptionsMaxWidth(24)
        .optionListHeading("%n")
        .parameterListHeading("%n");
    description.addAll(List.of(summary, ""));
  }

  Syntax example(String command, String purpose) {
    description.add("  " + command + " ".repeat(Math.max(2, 44 - command.length())) + purpose);
    return this;
  }

  /** {@code names} is such as "-v --verbose". */
  Syntax flag(String names, String help) {
    return add(option(names, help).type(boolean.class));
  }

  Syntax option(String names, String label, String help) {
    return add(option(names, help).paramLabel(label).type(String.class));
  }

  /** Its value may be left out, and is then empty. */
  Syntax optionalValue(String names, String label, String help) {
    return add(
        option(names, help).paramLabel(label).type(String.class).arity("0..1").fallbackValue(""));
  }

  /** It may be repeated, and each value may be several with commas. */
  Syntax list(String names, String label, String help) {
    return add(
        option(names, help)
            .paramLabel(label)
            .type(List.class)
            .auxiliaryTypes(String.class)
            .splitRegex(",")
            .hideParamSyntax(true));
  }

  /** {@code arity} is such as "0..1" or "1..*". */
  Syntax parameters(String label, String arity, String help) {
    spec.addPositional(
        PositionalParamSpec.builder()
            .paramLabel(label)
            .arity(arity)
            .index(
                arity.endsWith("*")
                    ? "0..*"
                    : "0.." + (Integer.parseInt(arity.replaceFirst(".*\\.", "")) - 1))
            .type(List.class)
            .auxiliaryTypes(String.class)
            .description(help)
            .build());
    return this;
  }

  /** Another program's command line, which begins at the first word that is not an option. */
  Syntax command(String help) {
    spec.parser().stopAtPositional(true);
    return parameters("COMMAND", "0..*", help);
  }

  private static OptionSpec.Builder option(String names, String help) {
    return OptionSpec.builder(Text.words(names).toArray(String[]::new)).description(help);
  }

  private Syntax add(OptionSpec.Builder option) {
    spec.addOption(option.build());
    return this;
  }

  /** Empty once it has printed the help that was asked for. */
  Optional<Arguments> parse(List<String> words, Console console) {
    flag("--debug", "Show a stack trace if gpuward fails.");
    add(option("-h --help", "Show this help.").usageHelp(true));
    CommandLine parser = new CommandLine(spec).setExpandAtFiles(false);
    try {
      ParseResult result = parser.parseArgs(words.toArray(String[]::new));
      if (!result.isUsageHelpRequested()) {
        return Optional.of(new Arguments(result));
      }
    } catch (ParameterException e) {
      throw new Failure(complaint(e) + " See `" + spec.name() + " --help`.", e);
    }
    description.forEach(console.out()::println);
    console.out().print("\n" + parser.setSeparator(" ").getUsageMessage(CommandLine.Help.Ansi.OFF));
    return Optional.empty();
  }

  private String complaint(ParameterException e) {
    if (!(e instanceof UnmatchedArgumentException unmatched)
        || unmatched.getUnmatched().isEmpty()) {
      String message = String.valueOf(e.getMessage());
      return Character.toLowerCase(message.charAt(0)) + message.substring(1) + ".";
    }
    String word = unmatched.getUnmatched().getFirst();
    return word.startsWith("-")
        ? "there is no option "
            + word
            + "."
            + Spelling.suggest(word.replaceFirst("=.*", ""), spec.optionsMap().keySet())
        : "the argument " + word + " was not expected.";
  }
}
