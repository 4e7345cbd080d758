package dev.gpuward.lane.workflow;

import static dev.gpuward.base.Sizes.MIB;
import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Inputs;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.host.Glob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A job goes to any runner that has all of its labels, so they must single out one platform. */
final class LabelRules {
  private static final Set<String> SYSTEMS = Set.of("linux", "windows", "macos", "wsl", "wsl2");

  private LabelRules() {}

  static List<Violation> check(Repository repository, Optional<Path> runners) {
    var violations = new ArrayList<Violation>();
    List<Lane> lanes = repository.lanes();
    for (Lane lane : lanes) {
      ambiguity(lane, lanes)
          .ifPresent(text -> violations.add(lane.job().get("runs-on").violation("labels", text)));
    }
    repository.knownLabels().ifPresent(list -> violations.addAll(listed(list, lanes)));
    runners.ifPresent(file -> violations.addAll(matched(file, lanes)));
    return violations;
  }

  private static Optional<String> ambiguity(Lane lane, List<Lane> lanes) {
    for (Lane other : lanes) {
      boolean samePlatform =
          (other.expects().equals(lane.expects())
                  || other.expects().isEmpty()
                  || lane.expects().isEmpty())
              && other.hasLabelsOf(lane);
      if (!samePlatform && other.labels().containsAll(lane.labels())) {
        return Optional.of(
            lane.name()
                + " can land on the runner of "
                + other.name()
                + ", which has all of "
                + lane.labels()
                + (other.hasLabelsOf(lane)
                    ? " and is expected to be " + Text.and(other.expects())
                    : "")
                + ". Add a label that only its own hardware has");
      }
    }
    if (lane.hardwareLabels().isEmpty()) {
      return Optional.of(
          lane.name()
              + " can land on any GPU runner: none of "
              + lane.labels()
              + " names its hardware");
    }
    return Optional.empty();
  }

  private static List<Violation> listed(Yaml list, List<Lane> lanes) {
    List<String> known =
        list.texts().stream().map(label -> label.toLowerCase(Locale.ROOT)).toList();
    return lanes.stream()
        .flatMap(lane -> lane.hardwareLabels().stream())
        .filter(
            label ->
                !label.startsWith("group:")
                    && known.stream().noneMatch(pattern -> Glob.matches(pattern, label)))
        .map(label -> list.violation("label-list", "the list of labels lacks " + label))
        .toList();
  }

  /** Runners are of one kind if they agree on their system and on each label that a lane uses. */
  private static List<Violation> matched(Path file, List<Lane> lanes) {
    var telling = new HashSet<>(SYSTEMS);
    lanes.forEach(lane -> telling.addAll(lane.labels()));
    var kinds = new LinkedHashMap<Set<String>, String>();
    for (JsonValue runner :
        JsonValue.parse(file.toString(), Inputs.bytes(file, 16 * MIB)).get("runners").items()) {
      kinds.putIfAbsent(
          runner.get("labels").items().stream()
              .map(label -> label.get("name").text().toLowerCase(Locale.ROOT))
              .filter(telling::contains)
              .collect(toSet()),
          runner.get("name").text());
    }
    var violations = new ArrayList<Violation>();
    for (Lane lane : lanes) {
      // The list does not say which group a runner is in.
      List<String> labels =
          lane.labels().stream().filter(label -> !label.startsWith("group:")).toList();
      List<String> takers =
          kinds.entrySet().stream()
              .filter(kind -> kind.getKey().containsAll(labels))
              .map(Map.Entry::getValue)
              .toList();
      if (takers.isEmpty() || (takers.size() > 1 && labels.equals(lane.labels()))) {
        violations.add(
            lane.job()
                .get("runs-on")
                .violation(
                    "runners",
                    takers.isEmpty()
                        ? "no runner has all of "
                            + labels
                            + ", so "
                            + lane.name()
                            + " would wait a day"
                        : lane.name() + " matches runners of several kinds: " + Text.and(takers)));
      }
    }
    return violations;
  }
}
