package dev.gpuward.lane.platform;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A gfx target, from any of its spellings.
 *
 * @param target such as gfx942; gfx110x for a family's label that stands for several
 * @param family TheRock's label, such as gfx94X-dcgpu
 */
public record Architecture(String target, List<String> features, String family) {
  private static final Pattern FORM =
      Pattern.compile(
          "(gfx[0-9]{1,2}[0-9a-f][0-9a-fx])(?:-(?:dcgpu|dgpu|igpu|all))?((?::[a-z]+[+-]?){0,8})");

  /** Each family's label, and the targets in it. Any other target is a family of its own. */
  private static final Map<String, String> FAMILIES =
      Map.of(
          "gfx94X-dcgpu", "gfx94.",
          "gfx950-dcgpu", "gfx950",
          "gfx101X-dgpu", "gfx101.",
          "gfx103X-all", "gfx103.",
          "gfx110X-all", "gfx110[0-3x]",
          "gfx120X-all", "gfx120[01x]");

  public static Optional<Architecture> parse(String form) {
    Matcher parts = FORM.matcher(form.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return Optional.empty();
    }
    String target = parts.group(1);
    Optional<String> family =
        FAMILIES.entrySet().stream()
            .filter(row -> target.matches(row.getValue()))
            .map(Map.Entry::getKey)
            .findAny();
    if (target.endsWith("x") && family.isEmpty()) {
      return Optional.empty();
    }
    // gfx942 is the only member of its family that was sold.
    return Optional.of(
        new Architecture(
            target.equals("gfx94x") ? "gfx942" : target,
            Text.words(parts.group(2).replace(':', ' ')),
            family.orElse(target)));
  }

  /** Whether it is the other's target, or the label of the other's family. */
  boolean covers(Architecture other) {
    return target.endsWith("x") ? family.equals(other.family) : target.equals(other.target);
  }
}
