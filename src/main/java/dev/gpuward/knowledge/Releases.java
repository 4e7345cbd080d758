package dev.gpuward.knowledge;

import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.host.Glob;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A table's list of releases. "7.2" is all of 7.2.x, and "..7.1" and "25.5..25.9" are ranges that
 * include both ends. An item with a star is a pattern for the whole text of a release.
 */
public record Releases(List<String> items) {
  private static final String TO = "..";
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9}){0,3})?(\\.\\.)?(\\d{1,9}(?:\\.\\d{1,9}){0,3})?");

  static Releases in(DataTable.Row row, String column) {
    return new Releases(
        row.list(column, Releases::checked, "a release such as 7.2, or a range such as 7.0..7.2"));
  }

  private static Optional<String> checked(String item) {
    boolean isSound =
        item.contains("*")
            || (!item.isEmpty()
                && !item.equals(TO)
                && FORM.matcher(item).matches()
                && !isReversed(item));
    return isSound ? Optional.of(item) : Optional.empty();
  }

  private static boolean isReversed(String item) {
    return Version.parse(item).filter(first -> !covers(item, first)).isPresent();
  }

  /** Whether the cell was left empty, so that the row says nothing about this part. */
  public boolean isEmpty() {
    return items.isEmpty();
  }

  /** The release may have an ending, as a kernel's does. */
  public boolean include(String release) {
    Optional<Version> version = Version.parse(release);
    return items.stream()
        .anyMatch(
            item ->
                item.contains("*")
                    ? Glob.matches(item, release)
                    : version.isPresent() && covers(item, version.get()));
  }

  private static boolean covers(String item, Version version) {
    int dots = item.indexOf(TO);
    Optional<Version> first = Version.parse(dots < 0 ? item : item.substring(0, dots));
    Optional<Version> last = Version.parse(dots < 0 ? item : item.substring(dots + TO.length()));
    return first.map(start -> version.compareTo(start) >= 0).orElse(true)
        && last.map(end -> version.cutTo(end.parts().size()).compareTo(end) <= 0).orElse(true);
  }

  /** For example "7.1 and earlier, 7.9 or 7.10". */
  @Override
  public String toString() {
    List<String> words =
        items.stream()
            .map(
                item ->
                    item.replaceFirst("^\\.\\.(.*)", "$1 and earlier")
                        .replaceFirst("\\.\\.$", " and later")
                        .replace(TO, " to "))
            .toList();
    return Text.or(words);
  }
}
