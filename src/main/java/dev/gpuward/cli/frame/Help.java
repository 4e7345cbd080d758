package dev.gpuward.cli.frame;

import dev.gpuward.base.Screen;
import java.util.List;

/** What --help prints, wrapped to the terminal. */
public final class Help {
  private static final int WIDEST_TERM = 24;

  private Help() {}

  static Screen of(Usage usage, Screen screen) {
    examples(usage.examples(), screen.prose(0, usage.summary()).blank());
    screen.blank().line("Usage: " + usage.synopsis()).blank();
    if (!usage.verbs().isEmpty()) {
      return verbs(usage.verbs(), screen)
          .blank()
          .prose(0, "`" + usage.name() + " ACTION --help` has each action's options.");
    }
    usage.parameters().ifPresent(words -> entry(words.label(), WIDEST_TERM, words.help(), screen));
    usage.options().forEach(option -> entry(option.synopsis(), WIDEST_TERM, option.help(), screen));
    screen.blank().line("Exit codes:");
    usage.exits().forEach((code, meaning) -> entry(code.toString(), 3, meaning, screen));
    return screen;
  }

  /** A command is never wrapped, so on a narrow screen its purpose goes above it. */
  public static Screen examples(List<Usage.Example> examples, Screen screen) {
    int widest = examples.stream().mapToInt(example -> example.command().length()).max().orElse(0);
    if (examples.stream()
        .allMatch(example -> widest + example.purpose().length() + 4 <= screen.proseWidth())) {
      examples.forEach(example -> entry(example.command(), widest, example.purpose(), screen));
    } else {
      examples.forEach(
          example -> screen.line("  # " + example.purpose()).line("  " + example.command()));
    }
    return screen;
  }

  public static Screen verbs(List<Verb> verbs, Screen screen) {
    verbs.forEach(verb -> entry(verb.name(), 10, verb.summary(), screen));
    return screen;
  }

  private static void entry(String term, int width, String meaning, Screen screen) {
    if (term.length() > width) {
      screen.line("  " + term).prose(width + 4, meaning);
    } else {
      screen
          .span(Screen.Tone.PLAIN, "  " + term + " ".repeat(width - term.length() + 2))
          .rest(width + 4, meaning);
    }
  }
}
