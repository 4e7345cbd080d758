package dev.gpuward.lane.workflow;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Inputs;
import dev.gpuward.base.Order;
import dev.gpuward.base.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The edits that add a lane: a copy of another lane's own text, wherever that lane is listed. */
public final class Addition {
  private final Repository repository;
  private final String model;
  private final String name;
  private final String expect;
  private final List<Edit> edits = new ArrayList<>();

  /** With no model named, it takes the last lane. */
  public Addition(Repository repository, String name, Optional<String> like, String expect) {
    repository.requireWhole();
    List<String> names = repository.lanes().stream().map(Lane::name).distinct().toList();
    if (!name.matches("[a-z][a-z0-9_-]{0,60}")) {
      throw new Failure(
          name
              + " cannot be a job's id and a label. Use lower-case letters, digits and -, as in mi355x.");
    }
    if (names.contains(name)) {
      throw new Failure("there is a lane " + name + " already");
    }
    this.repository = repository;
    this.name = name;
    this.expect = expect;
    Lane chosen =
        like.map(typed -> Spelling.choose("--like", typed, names))
            .map(this::named)
            .orElseGet(() -> repository.lanes().getLast());
    this.model =
        chosen.hardwareLabels().stream()
            .filter(label -> chosen.name().contains(label))
            .findFirst()
            .orElseThrow(
                () ->
                    new Failure(
                        "the lane "
                            + chosen.name()
                            + " cannot be a model, as none of its labels is part of its name. Choose another with --like."));
  }

  private Lane named(String lane) {
    return repository.lanes().stream()
        .filter(one -> one.name().equals(lane))
        .findFirst()
        .orElseThrow();
  }

  /** The label of the lane that is copied. */
  public String model() {
    return model;
  }

  public List<Edit> edits() {
    edits.clear();
    repository.workflows().forEach(this::addTo);
    repository.knownLabels().ifPresent(list -> extend(list, model::equalsIgnoreCase));
    return edits.stream()
        .distinct()
        .sorted(Order.by(Edit::line))
        .sorted(Order.by(Edit::file))
        .toList();
  }

  private void addTo(Workflow workflow) {
    List<Lane> models =
        workflow.lanes().stream().filter(lane -> lane.labels().contains(model)).toList();
    for (Lane lane : models) {
      Yaml matrix = lane.job().get("strategy").get("matrix");
      if (mentions(matrix.content())) {
        int before = edits.size();
        matrix
            .fields()
            .values()
            .forEach(axis -> extendCopying(axis, item -> mentions(item.content()), lane));
        if (!expect.equals(name)
            && edits.stream()
                .skip(before)
                .noneMatch(edit -> String.join("", edit.lines()).contains(expect))) {
          throw new Failure(
              "the matrix of "
                  + lane.jobId()
                  + " has no place for --expect "
                  + expect
                  + ". Name the lane for its hardware, or give each entry a key `expect`.");
        }
        continue;
      }
      if (!mentions(lane.jobId())) {
        throw new Failure(
            "the job " + lane.jobId() + " cannot be a model, as its id does not hold " + model);
      }
      copyBlock(lane.job(), lane, List.of(""));
      workflow
          .root()
          .get("jobs")
          .fields()
          .values()
          .forEach(job -> extend(job.get("needs"), lane.jobId()::equals));
      workflow
          .dispatchInputs()
          .values()
          .forEach(input -> extend(input.get("options"), this::mentions));
    }
    for (Lane report : workflow.reports()) {
      List<String> lines = lines(report.job());
      for (int line = report.job().line(); line <= end(report.job()) && !models.isEmpty(); line++) {
        String longer =
            lines
                .get(line - 1)
                .replaceFirst(
                    "(--lanes[ =][\"']?)",
                    "$1" + Matcher.quoteReplacement(rename(models.getFirst().name())) + ",");
        if (!longer.equals(lines.get(line - 1))) {
          edits.add(new Edit(workflow.file(), line, true, List.of(longer)));
        }
      }
    }
  }

  private void extend(Yaml list, Predicate<String> isModel) {
    extendCopying(list, item -> isModel.test(item.text()), null);
  }

  private void extendCopying(Yaml list, Predicate<Yaml> isModel, @Nullable Lane lane) {
    for (Yaml item : list.list().stream().filter(isModel).toList()) {
      String line = lines(item).get(item.line() - 1);
      if (line.strip().startsWith("- ")) {
        copyBlock(item, lane, List.of());
      } else if (item.text().isEmpty()) {
        throw new Failure(
            item.file()
                + " line "
                + item.line()
                + " cannot be copied. Write each entry of the matrix after its own dash.");
      } else {
        String both =
            list.text().isEmpty()
                ? "$0, $1" + rename(item.text()) + "$1"
                : "[$0, $1" + rename(item.text()) + "$1]";
        edits.add(
            new Edit(
                item.file(),
                item.line(),
                true,
                List.of(
                    line.replaceFirst(
                        "(?<![\\w-])([\"']?)" + Pattern.quote(item.text()) + "\\1(?![\\w-])",
                        both))));
      }
    }
  }

  private void copyBlock(Yaml value, @Nullable Lane lane, List<String> before) {
    var copy = new ArrayList<>(before);
    List<String> expected = lane == null ? List.of() : lane.option("platform", "--expect");
    for (String line : lines(value).subList(value.line() - 1, end(value))) {
      String old = String.join(",", expected);
      // The model's hardware goes from its --expect, and from a matrix value that feeds one.
      String place =
          old.equalsIgnoreCase(model)
              ? "(--expect[ =][\"']?|(?:expect|target): [\"']?)"
              : "(^|[\\s=\"'])";
      String marked =
          old.isEmpty() ? line : line.replaceAll(place + Pattern.quote(old) + "(?![\\w-])", "$1\0");
      copy.add(rename(marked).replace("\0", expect));
    }
    edits.add(new Edit(value.file(), end(value), false, copy));
  }

  /** The last line that is indented under a value's first. */
  private static int end(Yaml value) {
    List<String> lines = lines(value);
    int margin = indent(lines.get(value.line() - 1));
    int end = value.line();
    for (int i = end; i < lines.size(); i++) {
      if (indent(lines.get(i)) > margin && !lines.get(i).isBlank()) {
        end = i + 1;
      } else if (!lines.get(i).isBlank() && !lines.get(i).strip().startsWith("#")) {
        break;
      }
    }
    return end;
  }

  private static int indent(String line) {
    return line.length() - line.stripLeading().length();
  }

  private static List<String> lines(Yaml value) {
    return Inputs.text(value.file()).lines().toList();
  }

  private Matcher token(String text) {
    return Pattern.compile("(?i)(?<![a-z0-9])" + Pattern.quote(model) + "(?![a-z0-9])")
        .matcher(text);
  }

  private boolean mentions(String text) {
    return token(text).find();
  }

  private String rename(String text) {
    return token(text)
        .replaceAll(match -> match.group().equals(model) ? name : name.toUpperCase(Locale.ROOT));
  }
}
