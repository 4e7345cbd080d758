package dev.gpuward.manual;

import static java.util.stream.Collectors.joining;

import dev.gpuward.cli.Commands;
import dev.gpuward.cli.frame.Usage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The reference's tables of options and exit codes. What many commands share stands once. */
final class CommandTables {
  private static final int MANY = 6;

  private CommandTables() {}

  static String markdown() {
    List<Usage> commands =
        Commands.usage().withDescendants().filter(usage -> usage.verbs().isEmpty()).toList();
    List<Usage.OptionHelp> all =
        commands.stream().flatMap(usage -> usage.options().stream()).toList();
    List<Usage.OptionHelp> shared =
        all.stream()
            .distinct()
            .filter(option -> Collections.frequency(all, option) >= MANY)
            .toList();
    Map<Integer, String> usual =
        commands.stream()
            .filter(usage -> usage.name().endsWith("gpus"))
            .findAny()
            .orElseThrow()
            .exits();

    var page =
        new StringBuilder(
            "Every command takes `--debug` and `--help`, and many take the options in this table. Each command's section says which. An option that ends in `,...` may be repeated, or have several values with commas.\n\n");
    page.append(table(shared.stream().map(option -> row(option.synopsis(), option.help()))));
    page.append(
        "Unless a command says otherwise, its exit codes are these. "
            + exits(usual, Map.of())
            + " One line on stderr names the cause.\n\n");
    for (Usage usage : commands) {
      page.append("### " + usage.name() + "\n\n" + usage.summary());
      String more =
          usage.options().stream()
              .filter(shared::contains)
              .map(option -> option.names().getLast())
              .filter(name -> !name.matches("--debug|--help"))
              .map(name -> "`" + name + "`")
              .collect(joining(", "));
      page.append(more.isEmpty() ? "" : " It takes " + more + ".").append("\n\n");
      page.append(
          table(
              Stream.concat(
                  usage.parameters().map(words -> row(words.synopsis(), words.help())).stream(),
                  usage.options().stream()
                      .filter(option -> !shared.contains(option))
                      .map(option -> row(option.synopsis(), option.help())))));
      String exits = exits(usage.exits(), usual);
      page.append(exits.isEmpty() ? "" : "Exit " + exits + "\n\n");
    }
    return page.toString();
  }

  private static String exits(Map<Integer, String> exits, Map<Integer, String> usual) {
    return exits.entrySet().stream()
        .filter(exit -> !exit.getValue().equals(usual.get(exit.getKey())))
        .map(exit -> "**" + exit.getKey() + "**: " + exit.getValue())
        .collect(joining(" "));
  }

  private static String table(Stream<String> rows) {
    String body = rows.collect(joining());
    return body.isEmpty() ? "" : "| Argument | Meaning |\n| --- | --- |\n" + body + "\n";
  }

  private static String row(String term, String meaning) {
    return "| `" + term + "` | " + meaning.replace("~", "\\~") + " |\n";
  }
}
