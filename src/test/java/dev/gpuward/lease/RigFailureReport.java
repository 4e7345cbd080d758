package dev.gpuward.lease;

import static java.util.stream.Collectors.joining;

import dev.gpuward.cli.Run;
import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * Adds to a test's failure what its processes printed, and what its daemon knows. A race may never
 * happen a second time, and the files that show it are deleted with the test's folder.
 */
public final class RigFailureReport implements BeforeEachCallback, TestExecutionExceptionHandler {
  private static final int MOST_PROCESSES = 8;
  private static final int MOST_LINES = 12;

  @Override
  public void beforeEach(ExtensionContext context) {
    Rig.CREATED.clear();
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    if (Rig.CREATED.isEmpty() || failure instanceof TestAbortedException) {
      throw failure;
    }
    // The report is part of the message, since Maven's summary of failures prints nothing else.
    var reported =
        new AssertionError(
            failure + Rig.CREATED.stream().map(RigFailureReport::describe).collect(joining()),
            failure);
    reported.setStackTrace(failure.getStackTrace());
    throw reported;
  }

  private static String describe(Rig rig) {
    var report = new StringBuilder("\n");
    for (String command : List.of("events", "status")) {
      Run answer = rig.ask(command);
      report.append(section("gpuward " + command, answer.out() + answer.err()));
    }
    for (Rig.Started started : last(MOST_PROCESSES, rig.startedProcesses())) {
      Process process = started.process();
      String state = process.isAlive() ? "running" : "exit " + process.exitValue();
      report.append(section(started.commandLine() + " (" + state + ")", started.output()));
    }
    return report.toString();
  }

  private static String section(String title, String text) {
    return "$ "
        + title
        + "\n"
        + last(MOST_LINES, text.lines().toList()).stream()
            .map(line -> "  " + line + "\n")
            .collect(joining());
  }

  private static <T> List<T> last(int count, List<T> all) {
    return all.subList(Math.max(0, all.size() - count), all.size());
  }
}
