package dev.gpuward.base;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
  private Spelling() {}

  /** " Did you mean NAME?" if one of the names is close, else nothing. */
  public static String suggest(String typed, Collection<String> names) {
    String lower = typed.toLowerCase(Locale.ROOT);
    return names.stream()
        .filter(
            name ->
                distance(lower, name) <= 1 + lower.length() / 4
                    || (lower.length() > 2 && name.contains(lower)))
        .min(Order.by(name -> distance(lower, name)))
        .map(name -> " Did you mean " + name + "?")
        .orElse("");
  }

  /** A value as it is written after that flag or, for any other name, in a file. */
  static String example(String name, String value) {
    return name.startsWith("--") ? name + " " + value : '"' + value + '"';
  }

  /** The choice that was typed, in any case. An error calls the text by {@code name}. */
  public static <T> T choose(String name, String typed, List<T> choices) {
    return choices.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(typed.strip()))
        .findAny()
        .orElseThrow(
            () ->
                new Failure(
                    name
                        + " "
                        + typed
                        + " is not one of "
                        + Text.and(choices)
                        + "."
                        + suggest(typed, choices.stream().map(String::valueOf).toList())));
  }

  private static int distance(String from, String to) {
    int[] above = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int[] row = new int[above.length];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int change = from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1;
        row[j] = Math.min(above[j - 1] + change, Math.min(above[j], row[j - 1]) + 1);
      }
      above = row;
    }
    return above[to.length()];
  }
}
