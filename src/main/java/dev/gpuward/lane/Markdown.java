package dev.gpuward.lane;

import dev.gpuward.base.Text;
import java.util.Collections;
import java.util.List;

/** GitHub's Markdown. */
public final class Markdown {
  private Markdown() {}

  /** Text that stays text in a table's cell: within a code span, not even a link or a mention. */
  public static String code(String text) {
    String safe = Text.safe(text);
    int longest = 0;
    for (int i = 0, run = 0; i < safe.length(); i++) {
      run = safe.charAt(i) == '`' ? run + 1 : 0;
      longest = Math.max(longest, run);
    }
    String fence = "`".repeat(longest + 1);
    String padding = longest > 0 || safe.isEmpty() || safe.endsWith("\\") ? " " : "";
    // Parsers differ on a backslash before an escaped bar, so the two are kept apart.
    return fence + padding + safe.replace("\\|", "\\ |").replace("|", "\\|") + padding + fence;
  }

  public static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |";
  }

  public static String rule(int columns) {
    return row(Collections.nCopies(columns, "---"));
  }
}
