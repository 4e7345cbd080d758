package dev.gpuward.lane.workflow;

import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A step's call of `gpuward lane ACTION`, with the words after the action.
 *
 * @param position its place among the step's commands
 */
record LaneInvocation(Yaml step, int position, List<String> words) {
  static Optional<LaneInvocation> in(Yaml job, String action) {
    return job.get("steps").items().stream()
        .flatMap(step -> inStep(step, action).stream())
        .findFirst();
  }

  static List<LaneInvocation> inStep(Yaml step, String action) {
    var calls = new ArrayList<LaneInvocation>();
    List<ShellCommand> commands = ShellCommand.in(step);
    for (int i = 0; i < commands.size(); i++) {
      List<String> words = commands.get(i).words();
      int at = Collections.indexOfSubList(words, List.of("lane", action));
      if (at > 0 && words.get(at - 1).toLowerCase(Locale.ROOT).contains("gpuward")) {
        calls.add(
            new LaneInvocation(
                step,
                i,
                words.stream()
                    .skip(at + 2L)
                    .takeWhile(word -> !word.startsWith(">"))
                    .flatMap(
                        word ->
                            word.startsWith("--") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                    .map(Text::unquote)
                    .toList()));
      }
    }
    return calls;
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
