package dev.gpuward.lane.workflow;

import dev.gpuward.base.Failure;
import dev.gpuward.base.FileFailure;
import dev.gpuward.base.Inputs;
import dev.gpuward.base.Order;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A repository's workflows. A file that cannot be read is a breach, and hides no other. */
public final class Repository {
  private static final String FOLDER = ".github/workflows";

  private final Path root;
  private final List<Workflow> workflows = new ArrayList<>();
  private final List<Violation> unreadable = new ArrayList<>();
  private Optional<Yaml> knownLabels = Optional.empty();

  public Repository(Path root, List<String> ignored) {
    this(root, workflowFiles(root), ignored);
  }

  /** For a repository that need have no workflow yet. */
  static Repository perhapsEmpty(Path root) {
    return new Repository(
        root, Files.isDirectory(root.resolve(FOLDER)) ? workflowFiles(root) : List.of(), List.of());
  }

  private static List<Path> workflowFiles(Path root) {
    Path folder = root.resolve(FOLDER);
    if (!Files.isDirectory(folder)) {
      throw new Failure(
          "there is no folder "
              + folder
              + ". Run this in a repository's root, or name the root. `gpuward lane init` writes a first workflow.");
    }
    return Inputs.under(folder, 1, ".yml", ".yaml");
  }

  private Repository(Path root, List<Path> files, List<String> ignored) {
    this.root = root;
    for (Path file : files) {
      try {
        workflows.add(Workflow.read(file, ignored));
        unreadable.addAll(workflows.getLast().unreadable());
      } catch (Failure failure) {
        unreadable.add(unreadable(file, failure));
      }
    }
    actionlintConfig(root).ifPresent(this::readKnownLabels);
  }

  static Optional<Path> actionlintConfig(Path root) {
    return Stream.of("yaml", "yml")
        .map(ending -> root.resolve(".github/actionlint." + ending))
        .filter(Files::exists)
        .findFirst();
  }

  private void readKnownLabels(Path file) {
    try {
      knownLabels =
          Optional.of(Yaml.read(file).get("self-hosted-runner"))
              .filter(runner -> runner.has("labels"))
              .map(runner -> runner.get("labels"));
    } catch (Failure failure) {
      unreadable.add(unreadable(file, failure));
    }
  }

  static Violation unreadable(Path file, Failure failure) {
    return failure instanceof FileFailure mistake
        ? new Violation(file, mistake.line(), "unreadable", "this " + mistake.complaint())
        : new Violation(file, 0, "unreadable", String.valueOf(failure.getMessage()));
  }

  Path root() {
    return root;
  }

  List<Workflow> workflows() {
    return workflows;
  }

  List<Lane> lanes() {
    return workflows.stream().flatMap(workflow -> workflow.lanes().stream()).toList();
  }

  public int laneCount() {
    return lanes().size();
  }

  /**
   * Fails unless every file could be read, because a result made from only some of the lanes would
   * be wrong.
   */
  void requireWhole() {
    if (!unreadable.isEmpty() || lanes().isEmpty()) {
      throw new Failure(
          unreadable.isEmpty()
              ? "the workflows have no hardware lane"
              : unreadable.getFirst().toString());
    }
  }

  /** actionlint's list of self-hosted labels, if the repository keeps one. */
  Optional<Yaml> knownLabels() {
    return knownLabels;
  }

  /**
   * Every breach, by file and line.
   *
   * @param optionsByAction the names of the options that each action of `gpuward lane` takes
   */
  public List<Violation> check(
      List<Path> docs, Optional<Path> runners, Map<String, List<String>> optionsByAction) {
    var violations = new ArrayList<>(unreadable);
    if (lanes().isEmpty() && !unreadable.isEmpty()) {
      return List.copyOf(violations);
    }
    if (lanes().isEmpty()) {
      violations.add(
          new Violation(
              root.resolve(FOLDER),
              0,
              "no-lanes",
              "no job is self-hosted or runs `gpuward lane preflight`, so nothing was checked"));
      return List.copyOf(violations);
    }
    for (Workflow workflow : workflows) {
      if (!workflow.lanes().isEmpty()) {
        violations.addAll(new LaneRules(workflow).check());
        violations.addAll(new WorkflowRules(workflow).check(workflows));
        violations.addAll(new DispatchRules(workflow).check());
        violations.addAll(new OptionRules(workflow, optionsByAction).check());
        workflow.jobs().forEach(job -> violations.addAll(new StepRules(workflow, job).check()));
      }
    }
    violations.addAll(new AgreementRules(root, lanes()).check());
    violations.addAll(LabelRules.check(this, runners));
    // With a workflow unread, its lanes would be blamed on their twins and on the docs.
    if (unreadable.isEmpty()) {
      violations.addAll(NightlyLaneRules.check(workflows));
      violations.addAll(new LaneTable(this, docs).check());
    }
    return violations.stream()
        .distinct()
        .sorted(Order.by(Violation::line))
        .sorted(Order.by(Violation::file))
        .toList();
  }
}
