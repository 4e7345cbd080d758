package dev.gpuward.doctor.fix;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Edits to the text of a shell profile that leave every other byte as it was. */
final class ProfileText {
  private static final String VALUE = "(\"[^\"$`]*\"|'[^']*'|[\\w.,-]*)";

  private static final Pattern HERE_DOCUMENT =
      Pattern.compile("[^#<]*<<-?\\s*['\"\\\\]?([A-Za-z_]\\w*).*");
  private static final Pattern FUNCTION = Pattern.compile("(function\\s|[\\w:-]+\\s*\\(\\))[^}]*");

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
    List<String> above = lines.subList(0, Math.min(lines.size(), number - 1));
    if (isEnclosed(above)) {
      throw new Refusal(
          "line " + number + " is in a function or a here-document, so it is yours to edit");
    }
    if (!line.strip()
            .matches(
                "((export\\s+)?"
                    + variable
                    + "=|set\\s+(-\\w+\\s+)+"
                    + variable
                    + "\\s+)"
                    + VALUE
                    + "\\s*;?(\\s+#.*)?")
        || (!above.isEmpty() && above.getLast().strip().endsWith("\\"))) {
      throw new Refusal(
          "line " + number + " does more than set " + variable + ", so it is yours to edit");
    }
    // A shell wants some command after "then" or "&&", and the next line must not become it.
    lines.set(number - 1, line.replaceFirst("\\S[^\r\n]*", ": # gpuward fix removed " + variable));
    return mark + String.join("", lines);
  }

  /** Whether these lines leave a function or a here-document open. */
  private static boolean isEnclosed(List<String> lines) {
    Optional<String> awaited = Optional.empty();
    for (String line : lines.stream().map(String::strip).toList()) {
      Matcher document = HERE_DOCUMENT.matcher(line);
      if (awaited.isPresent()) {
        awaited = awaited.filter(end -> !line.matches(end));
      } else if (document.matches()) {
        awaited = Optional.of(document.group(1));
      } else if (FUNCTION.matcher(line).matches()) {
        awaited = Optional.of("(}|end).*");
      }
    }
    return awaited.isPresent();
  }
}
