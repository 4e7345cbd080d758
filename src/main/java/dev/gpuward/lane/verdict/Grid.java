package dev.gpuward.lane.verdict;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.lane.result.Result;
import dev.gpuward.lane.result.TestId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every lane's verdicts: tests by platform, problems first. */
public record Grid(List<Column> columns, List<Row> rows, List<String> warnings) {
  /** A cell for each column; empty where that lane knows nothing of the test. */
  public record Row(TestId id, List<Optional<Cell>> cells) {

    public String title() {
      return cells.stream()
          .flatMap(Optional::stream)
          .flatMap(cell -> cell.result().stream())
          .map(Result::title)
          .findFirst()
          .orElse("");
    }

    private TestVerdict gravest() {
      return cells.stream()
          .flatMap(Optional::stream)
          .map(Cell::verdict)
          .min(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  /** Reads a folder of artifacts, or one artifact that was unpacked straight into it. */
  public static Grid read(
      Path folder,
      List<String> declared,
      Map<String, Integer> judgeSteps,
      Expectations unjudged,
      Path output) {
    List<Column> found =
        Downloads.artifacts(folder, output).stream()
            .map(path -> Artifact.read(path, unjudged, judgeSteps))
            .toList();
    var warnings = new ArrayList<String>();
    List<Column> columns = Columns.arrange(found, declared, warnings);
    if (columns.isEmpty()) {
      throw new Failure(
          folder + " holds no lane's artifact. Make one with `gpuward lane platform -o`.");
    }
    if (declared.isEmpty()) {
      warnings.add(
          "No lanes were declared, so one that uploaded nothing would not show. Add --workflow or --lanes.");
    }
    List<String> commits =
        found.stream()
            .flatMap(column -> column.platform().flatMap(file -> file.job().commit()).stream())
            .distinct()
            .toList();
    if (commits.size() > 1) {
      warnings.add("The results are from different commits: " + Text.and(commits) + ".");
    }
    List<Row> rows = rows(columns);
    for (Column column : columns) {
      int absent = rows.size() - column.card().cells().size();
      if (absent > 0 && !column.card().cells().isEmpty()) {
        warnings.add(
            column.title()
                + " has no record of "
                + Text.count(absent, "test")
                + " that another platform has.");
      }
    }
    return new Grid(columns, rows, warnings);
  }

  private static List<Row> rows(List<Column> columns) {
    var byId = new LinkedHashMap<TestId, List<Optional<Cell>>>();
    for (int i = 0; i < columns.size(); i++) {
      for (Cell cell : columns.get(i).card().cells()) {
        byId.computeIfAbsent(
                cell.id(),
                _ -> new ArrayList<>(Collections.nCopies(columns.size(), Optional.empty())))
            .set(i, Optional.of(cell));
      }
    }
    var byRank = new EnumMap<TestVerdict, List<Row>>(TestVerdict.class);
    byId.forEach(
        (id, cells) -> {
          var row = new Row(id, cells);
          byRank.computeIfAbsent(row.gravest(), _ -> new ArrayList<>()).add(row);
        });
    return byRank.values().stream().flatMap(List::stream).toList();
  }

  public boolean passes() {
    return columns.stream().allMatch(column -> column.card().passes());
  }

  public boolean hasWarnings() {
    return !warnings.isEmpty()
        || columns.stream().anyMatch(column -> !column.card().notes().isEmpty());
  }

  public String headline() {
    long failed = columns.stream().filter(column -> !column.card().passes()).count();
    String all = Text.count(columns.size(), "platform");
    return failed == 0 ? all + " passed." : failed + " of " + all + " failed.";
  }
}
