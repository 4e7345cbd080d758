package dev.gpuward.lane.workflow;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Each per-change lane has a nightly twin, with the same platform and budgets. */
final class NightlyLaneRules {
  private NightlyLaneRules() {}

  static List<Violation> check(List<Workflow> workflows) {
    List<Lane> nightly =
        workflows.stream()
            .filter(Workflow::isNightly)
            .flatMap(one -> one.lanes().stream())
            .toList();
    var violations = new ArrayList<Violation>();
    for (Workflow workflow : workflows) {
      if (workflow.isPerChange() && !workflow.isNightly()) {
        workflow.lanes().forEach(lane -> twin(lane, nightly).ifPresent(violations::add));
      }
    }
    return violations;
  }

  private static Optional<Violation> twin(Lane lane, List<Lane> nightly) {
    List<Lane> candidates = nightly.stream().filter(lane::hasLabelsOf).toList();
    if (candidates.isEmpty()) {
      return Optional.of(
          lane.job()
              .violation(
                  "nightly-twin",
                  lane.name() + " has no twin on " + lane.labels() + " in a scheduled workflow"));
    }
    if (candidates.stream().anyMatch(twin -> twin.budgets().equals(lane.budgets()))) {
      return Optional.empty();
    }
    Lane twin = candidates.getFirst();
    return difference(twin.budgets(), lane.budgets())
        .map(
            text ->
                twin.job()
                    .violation(
                        "budget",
                        twin.name()
                            + " differs from its twin in "
                            + lane.job().file().getFileName()
                            + ": "
                            + text));
  }

  static Optional<String> difference(Map<String, String> own, Map<String, String> model) {
    List<String> differences =
        own.keySet().stream()
            .filter(
                key ->
                    !Objects.equals(own.get(key), model.get(key))
                        && !"".equals(own.get(key))
                        && !"".equals(model.get(key)))
            .map(key -> key + " is " + own.get(key) + ", not " + model.get(key))
            .toList();
    return Optional.of(String.join("; ", differences)).filter(text -> !text.isEmpty());
  }
}
