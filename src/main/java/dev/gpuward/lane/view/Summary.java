package dev.gpuward.lane.view;

import dev.gpuward.lane.verdict.Column;
import dev.gpuward.lane.verdict.Grid;
import dev.gpuward.lane.verdict.Scorecard;
import dev.gpuward.lane.verdict.TestVerdict;
import java.util.List;
import java.util.stream.Stream;

/** The row per platform that the terminal, the Markdown and the page all show. */
final class Summary {
  static final List<String> HEADINGS =
      List.of("Platform", "Lane", "Hardware", "Total", "Pass", "Fail", "Skip", "Xfail", "Status");
  static final String ABSENT = "-";
  static final String ABSENT_MEANING = "The platform has no record of the test.";

  private Summary() {}

  static List<String> row(Column column) {
    Scorecard card = column.card();
    return Stream.of(
            column.title(),
            column.lane(),
            column.gpu(),
            card.cells().size(),
            card.count(verdict -> verdict == TestVerdict.PASS || verdict == TestVerdict.FLAKY_PASS),
            card.count(TestVerdict::failsLane),
            card.count(TestVerdict.NOT_APPLICABLE::equals),
            card.count(TestVerdict.XFAIL::equals),
            column.status())
        .map(String::valueOf)
        .toList();
  }

  static List<String> problems(Grid grid) {
    return grid.columns().stream()
        .flatMap(
            column -> column.card().problems().stream().map(text -> column.lane() + ": " + text))
        .toList();
  }

  static List<String> warnings(Grid grid) {
    return Stream.concat(
            grid.warnings().stream(),
            grid.columns().stream()
                .flatMap(
                    column ->
                        column.card().notes().stream().map(text -> column.lane() + ": " + text)))
        .toList();
  }
}
