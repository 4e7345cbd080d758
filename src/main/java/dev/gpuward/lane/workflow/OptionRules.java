package dev.gpuward.lane.workflow;

import dev.gpuward.base.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Each call of `gpuward lane` has only options that exist. A misspelt one would otherwise be found
 * only after the job had waited for a runner with a GPU.
 *
 * @param optionsByAction the names of the options that each action takes
 */
record OptionRules(Workflow workflow, Map<String, List<String>> optionsByAction) {
  List<Violation> check() {
    var violations = new ArrayList<Violation>();
    for (Lane job : workflow.jobs()) {
      for (Yaml step : job.job().get("steps").items()) {
        optionsByAction.forEach(
            (action, known) ->
                LaneInvocation.inStep(step, action)
                    .forEach(call -> violations.addAll(unknownOptions(action, call, known))));
      }
    }
    return violations;
  }

  private static List<Violation> unknownOptions(
      String action, LaneInvocation call, List<String> known) {
    return call.words().stream()
        .filter(
            word ->
                word.matches("--\\w[\\w-]*") ? !known.contains(word) : lacksOneDash(word, known))
        .map(
            word ->
                call.step()
                    .violation(
                        "option",
                        "`lane %s` has no option %s.%s"
                            .formatted(action, word, Spelling.suggest(word, known))))
        .toList();
  }

  /** Other words with one dash are let pass, as they may be a nested command's options. */
  private static boolean lacksOneDash(String word, List<String> known) {
    return word.startsWith("-") && known.contains("-" + word);
  }
}
