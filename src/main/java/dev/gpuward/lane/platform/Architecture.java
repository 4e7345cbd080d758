package dev.gpuward.lane.platform;

import dev.gpuward.base.Text;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.knowledge.TargetFacts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A gfx target, from any of the ways in which CI files spell one.
 *
 * @param target such as gfx942, or gfx110x for a whole family
 * @param family TheRock's label, such as gfx94X-dcgpu
 */
public record Architecture(String target, List<String> features, String family) {
  private static final Pattern FORM =
      Pattern.compile("(\\w+)(?:-(?:dcgpu|dgpu|igpu|all))?((?::[a-z]+[+-]?){0,8})");

  public static Optional<Architecture> parse(String form) {
    Matcher parts = FORM.matcher(form.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return Optional.empty();
    }
    String name = parts.group(1);
    List<String> features = Text.words(parts.group(2).replace(':', ' '));
    return Gfx.parse(name)
        .map(gfx -> new Architecture(gfx.toString(), features, familyOf(gfx)))
        .or(() -> ofFamily(name, features));
  }

  /** A family of which only one target was sold, as gfx94X is, stands for that target. */
  private static Optional<Architecture> ofFamily(String name, List<String> features) {
    for (String family : Knowledge.current().targets().values(TargetFacts.Property.FAMILY)) {
      if (Text.split(family, '-').getFirst().equalsIgnoreCase(name)) {
        List<Gfx> sold =
            Knowledge.current().gpus().targets().stream()
                .filter(gfx -> familyOf(gfx).equals(family))
                .toList();
        return Optional.of(
            new Architecture(
                sold.size() == 1 ? sold.getFirst().toString() : name, features, family));
      }
    }
    return Optional.empty();
  }

  private static String familyOf(Gfx gfx) {
    return Knowledge.current().targets().valuesFor(gfx, TargetFacts.Property.FAMILY).stream()
        .findFirst()
        .orElse(gfx.toString());
  }

  /** Whether it is the other's target, or the label of the other's family. */
  boolean covers(Architecture other) {
    return target.endsWith("x") ? family.equals(other.family) : target.equals(other.target);
  }
}
