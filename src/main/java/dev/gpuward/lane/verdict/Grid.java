package dev.gpuward.lane.verdict;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Inputs;
import dev.gpuward.base.Text;
import dev.gpuward.lane.platform.PlatformFile;
import dev.gpuward.lane.result.Result;
import dev.gpuward.lane.result.TestId;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

    private Verdict gravest() {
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
        artifacts(folder, output).stream()
            .map(path -> Artifact.read(path, unjudged, judgeSteps))
            .toList();
    var warnings = new ArrayList<String>();
    List<Column> columns =
        refuseSharedSlugs(inDeclaredOrder(joinShards(found), declared, warnings));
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

  private static List<Path> artifacts(Path folder, Path output) {
    // The download step makes no folder when no lane uploaded anything.
    if (Files.notExists(folder)) {
      return List.of();
    }
    if (Files.exists(folder.resolve(PlatformFile.NAME))) {
      return List.of(folder);
    }
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .filter(
              child ->
                  Files.isDirectory(child)
                      && !child
                          .toAbsolutePath()
                          .normalize()
                          .equals(output.toAbsolutePath().normalize()))
          .sorted()
          .flatMap(Grid::nested)
          .toList();
    } catch (NotDirectoryException e) {
      throw new Failure(folder + " is not a folder of artifacts", e);
    } catch (IOException e) {
      throw Failure.of("cannot list " + folder, e);
    }
  }

  /** An upload of several paths keeps their folders, so platform.json may lie deeper. */
  private static Stream<Path> nested(Path artifact) {
    try {
      List<Path> found = Inputs.under(artifact, 4, File.separator + PlatformFile.NAME);
      return found.isEmpty()
          ? Stream.of(artifact)
          : found.stream().map(file -> requireNonNull(file.getParent()));
    } catch (Failure unlistable) {
      return Stream.of(artifact);
    }
  }

  private static List<Column> joinShards(List<Column> found) {
    var columns = new ArrayList<Column>();
    var shards = new LinkedHashMap<List<Object>, List<Column>>();
    for (Column column : found) {
      if (shard(column).isEmpty()) {
        columns.add(column);
      } else {
        shards
            .computeIfAbsent(List.of(column.lane(), column.slug()), _ -> new ArrayList<>())
            .add(column);
      }
    }
    for (List<Column> group : shards.values()) {
      Scorecard card = Scorecard.merge(group.stream().map(Column::card).toList());
      List<String> present = group.stream().map(column -> shard(column).orElseThrow()).toList();
      String count = present.getFirst().substring(present.getFirst().indexOf('/') + 1);
      boolean complete =
          count.equals(String.valueOf(present.size()))
              && IntStream.rangeClosed(1, present.size())
                  .allMatch(i -> present.contains(i + "/" + count));
      columns.add(
          group
              .getFirst()
              .with(
                  complete
                      ? card
                      : card.withProblem(
                          "the lane has "
                              + count
                              + " shards, and those that arrived are "
                              + Text.and(present))));
    }
    return columns;
  }

  private static Optional<String> shard(Column column) {
    return column.platform().flatMap(file -> file.job().shard());
  }

  private static List<Column> inDeclaredOrder(
      List<Column> found, List<String> declared, List<String> warnings) {
    var left = new ArrayList<>(found);
    var columns = new ArrayList<Column>();
    for (String lane : new LinkedHashSet<>(declared)) {
      // A folder's name only places a broken artifact's error. It never gives an identity.
      List<Column> own =
          left.stream()
              .filter(
                  column ->
                      column.lane().equals(lane)
                          || (!declared.contains(column.lane())
                              && column
                                  .slug()
                                  .map(lane::equals)
                                  .orElseGet(() -> column.lane().endsWith("-" + lane))))
              .toList();
      left.removeIf(
          column ->
              own.stream()
                  .anyMatch(
                      taken ->
                          taken.lane().equals(column.lane())
                              && taken.slug().equals(column.slug())));
      columns.addAll(
          own.isEmpty()
              ? List.of(
                  Column.broken(lane, "the lane is declared, and no artifact of it was found"))
              : own);
    }
    if (!declared.isEmpty()) {
      left.forEach(column -> warnings.add(column.lane() + " is not a declared lane."));
    }
    columns.addAll(left);
    return columns;
  }

  private static List<Column> refuseSharedSlugs(List<Column> columns) {
    var checked = new ArrayList<Column>();
    for (Column column : columns) {
      List<String> sharers =
          columns.stream()
              .filter(other -> other.slug().isPresent() && other.slug().equals(column.slug()))
              .map(Column::lane)
              .toList();
      checked.add(
          sharers.size() < 2
              ? column
              : column.with(
                  column
                      .card()
                      .withProblem(
                          "the lanes "
                              + Text.and(sharers)
                              + " have one slug, "
                              + column.slug().orElseThrow()
                              + ". One ran on the wrong machine, or they are shards and need --shard.")));
    }
    return checked;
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
    var byRank = new EnumMap<Verdict, List<Row>>(Verdict.class);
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
