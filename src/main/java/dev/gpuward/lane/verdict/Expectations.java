package dev.gpuward.lane.verdict;

import static java.util.stream.Collectors.toCollection;

import dev.gpuward.base.TomlSection;
import dev.gpuward.host.Glob;
import dev.gpuward.host.Undecided;
import dev.gpuward.lane.platform.PlatformFile;
import dev.gpuward.lane.result.Results;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The expectations file: what each test requires, and where it is known to fail. */
public final class Expectations {
  public static final Expectations NONE = new Expectations(List.of(), false, Map.of());

  /** A requirement applies when its condition fails, and a known bug when its condition holds. */
  private record Row(String place, String id, Condition when, Expected then) {
    boolean isExact() {
      return !id.contains("*");
    }

    boolean appliesOn(PlatformFile platform) throws Undecided {
      return when.holdsOn(platform) == (then.kind() == Expected.Kind.XFAIL);
    }
  }

  private final List<Row> rows;
  private final boolean allowsSkips;
  private final Map<String, String> names;

  private Expectations(List<Row> rows, boolean allowsSkips, Map<String, String> names) {
    this.rows = rows;
    this.allowsSkips = allowsSkips;
    this.names = names;
  }

  public static Expectations read(Path file) {
    TomlSection top =
        TomlSection.read(file)
            .requireFormat(1)
            .allowOnly(List.of("format", "allow_skips", "require", "known_bug", "names"));
    var rows = new ArrayList<Row>();
    for (TomlSection row : top.rows("require")) {
      row.allowOnly(List.of("id", "needs", "reason"));
      if (row.section("needs").filter(needs -> !needs.keys().isEmpty()).isEmpty()) {
        throw row.invalid("needs", "is missing or empty. Try needs = { gpu = true }.");
      }
      var needs = new Condition(row.section("needs"));
      addRows(
          rows,
          row,
          needs,
          new Expected(Expected.Kind.SKIP, "", row.text("reason").orElse("needs " + needs), false));
    }
    for (TomlSection row : top.rows("known_bug")) {
      row.allowOnly(List.of("id", "when", "bug", "reason", "flaky"));
      String bug = row.scalar("bug").orElseThrow(() -> row.invalid("bug", "is missing"));
      addRows(
          rows,
          row,
          new Condition(row.section("when")),
          new Expected(
              Expected.Kind.XFAIL,
              bug,
              row.text("reason").orElse(""),
              row.bool("flaky").orElse(false)));
    }
    var names = new HashMap<String, String>();
    top.section("names")
        .ifPresent(
            table -> table.keys().forEach(slug -> names.put(slug, table.text(slug).orElseThrow())));
    return new Expectations(rows, top.bool("allow_skips").orElse(false), names);
  }

  private static void addRows(List<Row> rows, TomlSection row, Condition when, Expected then) {
    if (row.scalars("id").isEmpty()) {
      throw row.invalid("id", "is missing");
    }
    row.scalars("id").forEach(id -> rows.add(new Row(row.place("id"), id, when, then)));
  }

  public Expectations allowingSkips(boolean allow) {
    return new Expectations(rows, allowsSkips || allow, names);
  }

  /** Resolves each test that has a result, and each that a row names in full. */
  public ResolvedExpectations planFor(Optional<PlatformFile> platform, Results results) {
    Set<String> ran =
        results.folded().stream()
            .map(result -> result.id().toString())
            .collect(toCollection(LinkedHashSet::new));
    var expected = new LinkedHashMap<String, Expected>();
    var notes = new ArrayList<String>();
    var problems = new ArrayList<String>();
    ran.forEach(id -> expected.put(id, Expected.PASS));
    rows.stream().filter(Row::isExact).forEach(row -> expected.put(row.id(), Expected.PASS));
    for (Row row : rows) {
      List<String> ids =
          row.isExact()
              ? List.of(row.id())
              : expected.keySet().stream().filter(Glob.matcher(row.id())).toList();
      if (ids.stream().noneMatch(ran::contains)) {
        notes.add(row.place() + " " + row.id() + " matches no test.");
      }
      try {
        if (!ids.isEmpty() && row.appliesOn(platform.orElseThrow())) {
          // Requirements come first in the list, and the first row that applies wins.
          ids.forEach(id -> expected.replace(id, Expected.PASS, row.then()));
        }
      } catch (Undecided undecided) {
        problems.add(
            row.place() + " " + row.id() + " cannot be decided: " + undecided.why().reason());
      }
    }
    return new ResolvedExpectations(
        expected,
        allowsSkips,
        problems,
        notes,
        platform.map(file -> names.get(file.identity().slug())));
  }
}
