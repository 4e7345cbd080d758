package dev.gpuward.doctor.fix;

import java.util.ArrayList;
import java.util.List;

/** Edits to the text of a shell profile that leave every other byte as it was. */
final class ProfileText {
  private static final String VALUE = "(\"[^\"$`]*\"|'[^']*'|[\\w.,-]*)";

  private ProfileText() {}

  /** The comment also keeps a Windows line ending out of the value. */
  static String append(String text, String line) {
    if (text.lines()
        .map(String::strip)
        .anyMatch(existing -> existing.equals(line) || existing.startsWith(line + " #"))) {
      return text;
    }
    String ending = text.contains("\r\n") ? "\r\n" : "\n";
    return text
        + (text.isEmpty() || text.endsWith("\n") ? "" : ending)
        + line
        + " # added by gpuward fix"
        + ending;
  }

  /** Lines count from 1. A line that does anything else as well is refused. */
  static String remove(String text, int number, String variable) throws Refusal {
    String mark = text.startsWith("\ufeff") ? "\ufeff" : "";
    var lines = new ArrayList<>(List.of(text.substring(mark.length()).split("(?<=\n)", -1)));
    String line = number <= lines.size() ? lines.get(number - 1) : "";
    String above =
        lines.subList(0, Math.min(lines.size(), number - 1)).reversed().stream()
            .map(earlier -> earlier.replaceFirst("(^|\\s)#.*", "").strip())
            .filter(earlier -> !earlier.isEmpty())
            .findFirst()
            .orElse("");
    if (!line.strip()
            .matches(
                "((export\\s+)?"
                    + variable
                    + "=|set\\s+(-\\w+\\s+)+"
                    + variable
                    + "\\s+)"
                    + VALUE
                    + "\\s*;?(\\s+#.*)?")
        || above.endsWith("\\")) {
      throw new Refusal(
          "line " + number + " does more than set " + variable + ", so it is yours to edit");
    }
    // A shell wants some command after "then" or "&&", and the next line must not become it.
    if (above.matches(".*(\\b(then|do|else)|[{(]|&&|\\|)")) {
      lines.set(
          number - 1, line.replaceFirst("\\S[^\r\n]*", ": # gpuward fix removed " + variable));
    } else {
      lines.remove(number - 1);
    }
    return mark + String.join("", lines);
  }
}
