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
        .filter(word -> word.matches("--\\w[\\w-]*|-[a-z][\\w-]*"))
        .filter(word -> !known.contains(word) && !isShortOptionWithValue(word, known))
        .map(
            word ->
                call.step()
                    .violation(
                        "option",
                        "`lane %s` has no option %s.%s"
                            .formatted(action, word, Spelling.suggest(word, known))))
        .toList();
  }

  /** That is so for "-oresults", but "-only" is taken for a misspelt "--only". */
  private static boolean isShortOptionWithValue(String word, List<String> known) {
    return known.contains(word.substring(0, 2)) && !known.contains("-" + word);
  }
}
