package dev.gpuward.host;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.function.Predicate;

/** Patterns for file names, in which "*" is any run of characters and all else is itself. */
public final class Glob {
  private Glob() {}

  public static boolean matches(String glob, String name) {
    return matcher(glob).test(name);
  }

  public static Predicate<String> matcher(String glob) {
    List<String> parts = Text.split(glob, '*');
    return parts.size() == 1
        ? glob::equals
        : name -> name.startsWith(parts.getFirst()) && matchesRest(parts, name);
  }

  private static boolean matchesRest(List<String> parts, String name) {
    int at = parts.getFirst().length();
    for (String part : parts.subList(1, parts.size() - 1)) {
      int found = name.indexOf(part, at);
      if (found < 0) {
        return false;
      }
      at = found + part.length();
    }
    return name.length() - at >= parts.getLast().length() && name.endsWith(parts.getLast());
  }
}
