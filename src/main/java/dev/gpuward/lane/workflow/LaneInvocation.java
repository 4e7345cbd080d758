package dev.gpuward.lane.workflow;

import dev.gpuward.base.Text;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A step's call of `gpuward lane ACTION`, with the words after the action. */
record LaneInvocation(Yaml step, List<String> words) {
  private static final Pattern WORD =
      Pattern.compile("(?:\\$\\{\\{.*?}}|\"[^\"]*+\"|'[^']*+'|[^\\s\"'])++");
  private static final Set<String> ENDS = Set.of("&&", "||", "|", ";", ">", ">>");

  static Optional<LaneInvocation> in(Yaml job, String action) {
    return job.get("steps").items().stream()
        .flatMap(step -> inStep(step, action).stream())
        .findFirst();
  }

  static Optional<LaneInvocation> inStep(Yaml step, String action) {
    for (String line : step.get("run").text().replaceAll("[\\\\`]\\n", " ").lines().toList()) {
      List<String> words =
          WORD.matcher(line)
              .results()
              .map(MatchResult::group)
              .takeWhile(word -> !word.startsWith("#"))
              .toList();
      int at = Collections.indexOfSubList(words, List.of("lane", action));
      if (at > 0 && words.get(at - 1).toLowerCase(Locale.ROOT).contains("gpuward")) {
        return Optional.of(
            new LaneInvocation(
                step,
                words.stream()
                    .skip(at + 2L)
                    .takeWhile(word -> !ENDS.contains(word))
                    .flatMap(
                        word ->
                            word.startsWith("--") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                    .map(Text::unquote)
                    .toList()));
      }
    }
    return Optional.empty();
  }

  boolean has(String option) {
    return words.contains(option);
  }

  /** Of an option that may be repeated, and may hold several with commas. */
  List<String> values(String option) {
    return IntStream.range(1, words.size())
        .filter(i -> words.get(i - 1).equals(option))
        .boxed()
        .flatMap(i -> Text.split(words.get(i), ',').stream())
        .toList();
  }
}
