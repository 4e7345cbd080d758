package dev.gpuward.knowledge;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An AMD instruction set, which GPU code is compiled for: gfx90a is 9, 0 and 10. */
public record Gfx(int major, int minor, int stepping) implements Comparable<Gfx> {
  private static final Pattern NAME = Pattern.compile("gfx(\\d{1,2})(\\p{XDigit})(\\p{XDigit})");
  private static final Pattern DOTTED = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");
  private static final Set<String> INTEGRATED =
      Set.of(
          "gfx700", "gfx703", "gfx801", "gfx810", "gfx902", "gfx909", "gfx90c", "gfx1013",
          "gfx1033", "gfx1035", "gfx1036", "gfx1103");
  private static final Set<String> INSTINCT = Set.of("gfx908", "gfx90a", "gfx942", "gfx950");

  public static Optional<Gfx> parse(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches()
        ? Optional.of(
            new Gfx(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2), 16),
                Integer.parseInt(parts.group(3), 16)))
        : Optional.empty();
  }

  /** For a name written in the code. */
  public static Gfx of(String name) {
    return parse(name).orElseThrow();
  }

  /** From KFD's gfx_target_version, such as 90010. */
  public static Gfx ofKfd(int version) {
    return new Gfx(version / 10000, version / 100 % 100, version % 100);
  }

  /**
   * From HSA_OVERRIDE_GFX_VERSION, such as "10.3.0". The runtime refuses anything after it, even a
   * space.
   */
  public static Optional<Gfx> parseOverride(String text) {
    Matcher parts = DOTTED.matcher(text.stripLeading());
    return parts.matches()
        ? Optional.of(
            new Gfx(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3))))
        : Optional.empty();
  }

  public String asOverride() {
    return major + "." + minor + "." + stepping;
  }

  public boolean is(String name) {
    return toString().equals(name);
  }

  /** Whether it is of that series: gfx1151 is in 11.5. */
  public boolean isIn(int seriesMajor, int seriesMinor) {
    return major == seriesMajor && minor == seriesMinor;
  }

  /** gfx942 is both kinds, and counts as discrete here: only the device id tells an MI300A. */
  public boolean isIntegrated() {
    return isIn(11, 5) || INTEGRATED.contains(toString());
  }

  /** The one integrated GPU that people buy to compute on. */
  public boolean isStrixHalo() {
    return is("gfx1151");
  }

  public boolean isInstinct() {
    return INSTINCT.contains(toString());
  }

  @Override
  public int compareTo(Gfx other) {
    return Arrays.compare(
        new int[] {major, minor, stepping}, new int[] {other.major, other.minor, other.stepping});
  }

  // Written out because the generated forms are slow to link at start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Gfx gfx && compareTo(gfx) == 0;
  }

  @Override
  public int hashCode() {
    return (major * 100 + minor) * 100 + stepping;
  }

  @Override
  public String toString() {
    return "gfx" + major + Integer.toHexString(minor) + Integer.toHexString(stepping);
  }
}
