package dev.gpuward.lane.workflow;

import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Each lane can be started by hand, through a choice that its `if` honours. */
record DispatchRules(Workflow workflow) {
  private static final Pattern COMPARISON =
      Pattern.compile("inputs\\.([\\w-]+)\\s*==\\s*'([^']*)'");
  private static final Pattern MEMBERSHIP =
      Pattern.compile(
          "(?i)(?<!!)contains\\(\\s*fromJSON\\(\\s*'\\[([^']*)]'\\s*\\)\\s*,\\s*(?:github\\.event\\.)?inputs\\.([\\w-]+)");

  private record Choice(String input, String value) {}

  List<Violation> check() {
    var violations = new ArrayList<Violation>();
    var offered = new LinkedHashMap<Choice, Yaml>();
    workflow
        .dispatchInputs()
        .forEach(
            (input, spec) ->
                spec.get("options")
                    .items()
                    .forEach(option -> offered.put(new Choice(input, option.text()), option)));
    var honoured = new HashSet<Choice>();
    workflow.jobs().forEach(job -> honoured.addAll(choices(job)));
    for (Lane lane : workflow.lanes()) {
      Yaml condition = lane.job().get("if");
      Set<Choice> own = choices(lane);
      own.removeIf(
          choice ->
              !workflow.dispatchInputs().getOrDefault(choice.input(), condition).has("options"));
      List<Choice> unoffered =
          own.stream()
              .filter(choice -> !offered.containsKey(choice) && !choice.value().isEmpty())
              .toList();
      unoffered.forEach(
          choice ->
              violations.add(
                  condition.violation(
                      "dispatch",
                      lane.jobId()
                          + " waits for the choice "
                          + choice.value()
                          + ", which the input "
                          + choice.input()
                          + " does not offer")));
      workflow.lanes().stream()
          .filter(other -> !other.jobId().equals(lane.jobId()))
          .forEach(other -> own.removeAll(choices(other)));
      if (unoffered.isEmpty() && own.isEmpty()) {
        violations.add(
            condition.violation(
                "dispatch",
                lane.jobId()
                    + " has no workflow_dispatch choice of its own that its `if` honours"));
      }
    }
    offered.forEach(
        (choice, option) -> {
          boolean picksLanes =
              workflow.lanes().stream()
                  .flatMap(lane -> choices(lane).stream())
                  .anyMatch(used -> used.input().equals(choice.input()));
          if (picksLanes && !honoured.contains(choice)) {
            violations.add(
                option.violation("dispatch", "no job's `if` honours the choice " + choice.value()));
          }
        });
    return violations;
  }

  private static Set<Choice> choices(Lane lane) {
    String condition = lane.job().get("if").text();
    var choices = new LinkedHashSet<Choice>();
    COMPARISON
        .matcher(condition)
        .results()
        .forEach(match -> choices.add(new Choice(match.group(1), match.group(2))));
    MEMBERSHIP
        .matcher(condition)
        .results()
        .forEach(
            match ->
                Text.split(match.group(1), ',')
                    .forEach(
                        value ->
                            choices.add(new Choice(match.group(2), Text.unquote(value.strip())))));
    return choices;
  }
}
