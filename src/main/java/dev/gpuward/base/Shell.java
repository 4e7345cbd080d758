package dev.gpuward.base;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Command lines in which every word stays one word. */
public final class Shell {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

  private Shell() {}

  public static String quote(Object word) {
    String text = word.toString();
    return PLAIN.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String quoteForPowerShell(String text) {
    return text.matches("[\\w:\\\\.-]+") ? text : "'" + text.replace("'", "''") + "'";
  }

  public static String line(List<?> words) {
    return words.stream().map(Shell::quote).collect(joining(" "));
  }
}
