package dev.gpuward.lane.workflow;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * One simple command of a step's `run`.
 *
 * @param end the operator after it, such as "||"; empty at the end of a line
 */
record ShellCommand(List<String> words, String end) {
  private static final Set<String> OPERATORS = Set.of("&&", "||", "|", ";", "&");

  /** A command in backticks is one word, unless it is a call of gpuward that has to be checked. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "&&|\\|\\||[|;&]|(?:\\$\\{\\{.*?}}|\\$\\([^()]*+\\)|`(?![^`]*gpuward)[^`]*+`|\"[^\"]*+\"|'[^']*+'|>&|[^\\s\"'|;&])++");

  /** A line goes on after a backslash or, in PowerShell, after a backtick that is its only one. */
  private static final Pattern CONTINUATION = Pattern.compile("(?m)\\\\\\n|^([^`\\n]*+)`\\n");

  static List<ShellCommand> in(Yaml step) {
    var commands = new ArrayList<ShellCommand>();
    for (String line :
        CONTINUATION.matcher(step.get("run").text()).replaceAll("$1 ").lines().toList()) {
      var words = new ArrayList<String>();
      for (String token :
          TOKEN
              .matcher(line)
              .results()
              .map(MatchResult::group)
              .takeWhile(word -> !word.startsWith("#"))
              .toList()) {
        if (!OPERATORS.contains(token)) {
          words.add(token);
        } else if (!words.isEmpty()) {
          commands.add(new ShellCommand(List.copyOf(words), token));
          words.clear();
        }
      }
      if (!words.isEmpty()) {
        commands.add(new ShellCommand(words, ""));
      }
    }
    return commands;
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
