package dev.gpuward.cli.frame;

import dev.gpuward.base.Durations;
import java.util.function.Supplier;

/** --watch: prints a report again every second, in place on a terminal, until nobody reads it. */
public final class Watch {
  private static final Flag WATCH = new Flag("--watch");

  private Watch() {}

  public static Syntax describe(Syntax syntax) {
    return syntax.option(WATCH, "Show it again every second, until Ctrl-C.");
  }

  public static int print(Arguments arguments, Console console, Supplier<String> report) {
    boolean redraws = arguments.has(WATCH) && !arguments.has(Flag.JSON) && console.isTerminal();
    console.out().print((redraws ? "\033[H\033[2J" : "") + report.get());
    while (arguments.has(WATCH) && !console.out().checkError()) {
      Durations.pause(Durations.SECOND);
      String text = report.get();
      console
          .out()
          .print(
              redraws
                  ? "\033[H" + text.replace("\n", "\033[K\n") + "\033[J"
                  : (arguments.has(Flag.JSON) ? "" : "\n") + text);
    }
    return Command.FINE;
  }
}
