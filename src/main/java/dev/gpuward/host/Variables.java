package dev.gpuward.host;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Answers the questions about an environment that is known in full. */
public final class Variables {
  private Variables() {}

  /** Windows ignores the case of names. */
  public static Answer lookUp(Os os, String name, Map<String, String> environment) {
    return environment.entrySet().stream()
        .filter(
            variable ->
                os == Os.WINDOWS
                    ? variable.getKey().equalsIgnoreCase(name)
                    : variable.getKey().equals(name))
        .findFirst()
        .map(variable -> Answer.of(variable.getValue()))
        .orElse(Answer.ABSENT);
  }

  public static List<String> mentioning(String word, Map<String, String> environment) {
    return environment.entrySet().stream()
        .filter(variable -> variable.toString().toLowerCase(Locale.ROOT).contains(word))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }
}
