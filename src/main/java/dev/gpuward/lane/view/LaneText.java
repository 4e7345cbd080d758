package dev.gpuward.lane.view;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Order;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.lane.platform.Accelerator;
import dev.gpuward.lane.platform.Identity;
import dev.gpuward.lane.platform.LaneReadiness;
import dev.gpuward.lane.platform.PlatformFile;
import dev.gpuward.lane.verdict.Cell;
import dev.gpuward.lane.verdict.Changes;
import dev.gpuward.lane.verdict.Grid;
import dev.gpuward.lane.verdict.Scorecard;
import dev.gpuward.lane.verdict.TestVerdict;
import dev.gpuward.lane.workflow.Violation;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Lanes in a terminal. */
public final class LaneText {
  private static final int MOST_TESTS = 30;
  private static final int LINES_EACH = 3;

  private LaneText() {}

  public static void platform(Screen screen, PlatformFile file) {
    Identity identity = file.identity();
    screen.headline(
        file.problems().isEmpty() ? Screen.Tone.STRONG : Screen.Tone.BAD, identity.slug());
    for (Accelerator gpu : identity.gpus().stream().distinct().toList()) {
      screen.line(
          "  gpu      "
              + Collections.frequency(identity.gpus(), gpu)
              + " x "
              + gpu.fullName()
              + gpu.architecture().map(found -> ", family " + found.family()).orElse("")
              + gpu.memory().map(bytes -> ", " + Sizes.format(bytes)).orElse(""));
    }
    screen.line(
        "  usable   "
            + identity.gpuUsable().map(is -> is ? "yes" : "no").orElse("unknown")
            + ": "
            + identity.reason());
    file.versions()
        .forEach(
            (name, version) ->
                screen.line("  " + name + " ".repeat(Math.max(1, 9 - name.length())) + version));
    remarks(screen, file.problems(), List.of());
  }

  public static void judged(Screen screen, Scorecard card) {
    String counts =
        Stream.of(TestVerdict.values())
            .filter(verdict -> card.count(verdict::equals) > 0)
            .map(
                verdict -> card.count(verdict::equals) + " " + verdict.toString().replace('_', ' '))
            .collect(joining(", "));
    boolean failsForAnotherReason =
        !card.passes() && !counts.isEmpty() && card.count(TestVerdict::failsLane) == 0;
    screen.headline(
        tone(card.passes()),
        (card.passes() ? "The lane passes" : "The lane fails")
            + (failsForAnotherReason ? ", though not because of a test" : "")
            + (counts.isEmpty() ? "." : ": " + counts + "."));
    remarks(screen, card.problems(), card.notes());
    List<Cell> bad =
        card.cells().stream()
            .filter(cell -> cell.verdict().failsLane())
            .sorted(Order.by(Cell::verdict))
            .toList();
    for (Cell cell : bad.subList(0, Math.min(bad.size(), MOST_TESTS))) {
      screen.blank().span(Screen.Tone.BAD, cell.verdict().label()).line("  " + cell.id());
      if (cell.verdict() == TestVerdict.XPASS || cell.verdict() == TestVerdict.UNEXPECTED_RUN) {
        screen.line("  | " + cell.verdict().meaning());
      }
      // The bar keeps a message from being read as a command by a CI runner.
      cell.detail()
          .lines()
          .filter(line -> !line.isBlank())
          .distinct()
          .limit(LINES_EACH)
          .forEach(line -> screen.line("  | " + line.replace("\t", "  ")));
    }
    if (bad.size() > MOST_TESTS) {
      screen.blank().line("And " + (bad.size() - MOST_TESTS) + " more, which --json lists.");
    }
    if (bad.stream()
        .anyMatch(cell -> cell.verdict() == TestVerdict.MISSING && cell.result().isPresent())) {
      screen
          .blank()
          .prose(
              0,
              "A skip fails the lane unless a [[require]] row explains it. To accept every skip, add --allow-skips.");
    }
  }

  public static void grid(Screen screen, Grid grid, Changes changes) {
    screen.headline(tone(grid.passes()), grid.headline());
    printTable(
        screen,
        table(Summary.HEADINGS).alignRight("TOTAL", "PASS", "FAIL", "SKIP", "XFAIL"),
        grid.columns().stream().map(Summary::row).toList());
    printTable(screen, table(Summary.RUN_HEADINGS), Summary.runs(grid));
    remarks(screen, Summary.problems(grid), Summary.warnings(grid));
    if (!changes.remarks().isEmpty()) {
      screen.blank().prose(0, String.join(" ", changes.remarks()));
      Summary.changes(changes).forEach(line -> screen.line("  " + line));
    }
  }

  private static Table table(List<String> headings) {
    return new Table(
        headings.stream().map(heading -> heading.toUpperCase(Locale.ROOT)).toArray(String[]::new));
  }

  private static void printTable(Screen screen, Table table, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      rows.forEach(table::add);
      table.print(screen.blank());
    }
  }

  public static void preflight(Screen screen, PlatformFile.Checked checked) {
    LaneReadiness readiness = checked.readiness();
    String goesOn = checked.advisory() ? " The preflight is advisory, so the lane goes on." : "";
    screen.headline(
        tone(readiness.isReady()),
        readiness.isReady()
            ? "Enough memory is free."
            : "Not ready [" + readiness.state() + "]." + goesOn);
    (readiness.message() + ".").lines().forEach(line -> screen.prose(2, line));
  }

  public static void checked(Screen screen, int lanes, List<Violation> violations) {
    String found = violations.size() + (violations.size() == 1 ? " breach" : " breaches");
    screen.headline(
        tone(violations.isEmpty()),
        (violations.isEmpty() ? "No breach" : found)
            + " of the workflow contract in "
            + Text.count(lanes, "lane")
            + ".");
    violations.forEach(violation -> screen.line(violation.toString()));
  }

  private static void remarks(Screen screen, List<String> problems, List<String> warnings) {
    if (!problems.isEmpty() || !warnings.isEmpty()) {
      screen.blank();
    }
    problems.forEach(text -> screen.span(Screen.Tone.BAD, "error: ").line(text));
    warnings.forEach(text -> screen.span(Screen.Tone.WARNING, "warning: ").line(text));
  }

  private static Screen.Tone tone(boolean passes) {
    return passes ? Screen.Tone.GOOD : Screen.Tone.BAD;
  }
}
