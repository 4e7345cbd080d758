package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Picks the command, and turns whatever goes wrong into one line and exit 2. */
public final class Main {
  private Main() {}

  public static void main(String[] words) {
    System.exit(run(List.of(words), Console.system()));
  }

  static int run(List<String> words, Console console) {
    // Both spare picocli reflection that it would do at every start.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.setProperty("picocli.disable.closures", "true");
    try {
      int exit = dispatch(words, console);
      if (console.out().checkError()) {
        throw new Failure("the output could not be written");
      }
      return exit;
    } catch (RuntimeException | Error e) {
      console.tell(
          e instanceof Failure
              ? String.valueOf(e.getMessage())
              : "this is a bug in gpuward: " + e + ". Add --debug for a stack trace.");
      if (words.contains("--debug")) {
        e.printStackTrace(console.err());
      }
      return words.stream()
          .findFirst()
          .flatMap(Commands::find)
          .map(listed -> listed.command().get().failureCode())
          .orElse(Command.COULD_NOT);
    }
  }

  private static int dispatch(List<String> words, Console console) {
    String first = words.isEmpty() ? "" : words.getFirst();
    if (first.equals("help") && words.size() > 1) {
      return dispatch(List.of(words.get(1), "--help"), console);
    }
    if (Set.of("help", "--help", "-h", "--version", "-V").contains(first)) {
      console
          .out()
          .print(
              first.equals("--version") || first.equals("-V")
                  ? "gpuward " + version() + "\n"
                  : Commands.help());
      return Command.FINE;
    }
    boolean isNamed = !words.isEmpty() && !first.startsWith("-");
    Commands.Listed listed =
        Commands.find(isNamed ? first : "doctor").orElseThrow(() -> Commands.unknown(first));
    Command command = listed.command().get();
    var syntax = new Syntax("gpuward " + listed.name(), listed.summary());
    command.describe(syntax);
    Optional<Arguments> arguments =
        syntax.parse(words.subList(isNamed ? 1 : 0, words.size()), console);
    arguments
        .filter(_ -> !isNamed)
        .flatMap(given -> given.parameters().stream().findFirst())
        .flatMap(Commands::find)
        .ifPresent(
            late -> {
              throw new Failure(
                  "options go after the command's name: try `gpuward "
                      + late.name()
                      + " "
                      + first
                      + "`");
            });
    return arguments.map(given -> command.run(given, console)).orElse(Command.FINE);
  }

  static String version() {
    return Objects.requireNonNullElse(
        Main.class.getPackage().getImplementationVersion(), "unreleased");
  }
}
