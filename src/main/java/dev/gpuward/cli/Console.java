package dev.gpuward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What a command has of the process around it.
 *
 * @param interactive whether a person can answer a question
 */
record Console(
    InputStream in,
    PrintStream out,
    PrintStream err,
    Map<String, String> environment,
    Screen.Abilities abilities,
    boolean interactive) {
  private static final int WIDEST_PROSE = 100;

  static Console system() {
    Map<String, String> environment = System.getenv();
    List<String> size = Text.words(System.getProperty("gpuward.terminal", ""));
    boolean terminal = !size.isEmpty() || isInteractive();
    // The image's launcher runs Java in UTF-8, and passes on the locale that it replaced.
    boolean unicode =
        System.getProperty("gpuward.locale", System.getProperty("stdout.encoding", ""))
            .toLowerCase(Locale.ROOT)
            .matches(".*utf-?8.*");
    boolean colour =
        terminal
            && environment.getOrDefault("NO_COLOR", "").isEmpty()
            && !environment.getOrDefault("TERM", "dumb").equals("dumb");
    int width =
        Numbers.natural(environment.getOrDefault("COLUMNS", ""))
            .or(() -> size.stream().skip(1).findFirst().flatMap(Numbers::natural))
            .filter(columns -> columns > 0)
            .orElse(WIDEST_PROSE);
    return new Console(
        System.in,
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        environment,
        new Screen.Abilities(Math.min(width, WIDEST_PROSE), unicode, colour),
        isInteractive());
  }

  // Java 25 has no console unless there is a terminal; 24 has one that says so.
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isInteractive() {
    return System.console() != null && System.console().isTerminal();
  }

  /** Whether stdout can be redrawn. */
  boolean isTerminal() {
    return !System.getProperty("gpuward.terminal", "").isEmpty()
        && !environment.getOrDefault("TERM", "dumb").equals("dumb");
  }

  Screen screen() {
    return new Screen(abilities);
  }

  /** One line on stderr. */
  void tell(String message) {
    err.println("gpuward: " + Text.safe(message));
  }
}
