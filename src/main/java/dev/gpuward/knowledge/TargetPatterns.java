package dev.gpuward.knowledge;

import dev.gpuward.host.Glob;
import java.util.List;
import java.util.Optional;

/** A table's list of gfx targets, in which "gfx115*" stands for every target that starts so. */
public record TargetPatterns(List<String> patterns) {
  static TargetPatterns in(DataTable.Row row, String column) {
    return new TargetPatterns(
        row.list(column, TargetPatterns::checked, "a target such as gfx1100 or gfx110*"));
  }

  /** A pattern is sound if one or two digits in the place of its star make it a target. */
  private static Optional<String> checked(String pattern) {
    return Gfx.parse(pattern.replace("*", "0"))
        .or(() -> Gfx.parse(pattern.replace("*", "00")))
        .map(_ -> pattern);
  }

  public boolean isEmpty() {
    return patterns.isEmpty();
  }

  public boolean include(Gfx gfx) {
    String name = gfx.toString();
    for (String pattern : patterns) {
      if (Glob.matches(pattern, name)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return String.join(", ", patterns);
  }
}
