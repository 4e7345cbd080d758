package dev.gpuward.base;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Aligned columns. A short row's last cell runs on over the columns that it lacks. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final Set<String> rightAligned = new HashSet<>();

  public Table(String... headings) {
    rows.add(List.of(headings));
  }

  public Table alignRight(String... headings) {
    rightAligned.addAll(List.of(headings));
    return this;
  }

  public void add(List<String> cells) {
    rows.add(cells.stream().map(Text::safe).toList());
  }

  public void print(Screen screen) {
    List<String> headings = rows.getFirst();
    int[] widths = new int[headings.size()];
    for (List<String> row : rows) {
      int measured = row.size() == widths.length ? row.size() : row.size() - 1;
      for (int i = 0; i < measured; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    Screen.Tone tone = Screen.Tone.STRONG;
    for (List<String> row : rows) {
      var line = new StringJoiner("  ");
      for (int i = 0; i < row.size(); i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - row.get(i).length()));
        line.add(
            rightAligned.contains(headings.get(i)) ? padding + row.get(i) : row.get(i) + padding);
      }
      screen.span(tone, line.toString().stripTrailing()).blank();
      tone = Screen.Tone.PLAIN;
    }
  }
}
