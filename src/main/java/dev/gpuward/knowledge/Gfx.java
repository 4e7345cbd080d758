package dev.gpuward.knowledge;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An AMD instruction set, which GPU code is compiled for: gfx90a is 9, 0 and 10. */
public record Gfx(int major, int minor, int stepping) implements Comparable<Gfx> {
  private static final Pattern NAME = Pattern.compile("gfx(\\d{1,2})(\\p{XDigit})(\\p{XDigit})");
  private static final Pattern DOTTED = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");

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

  /** A target that is sold in both kinds, as gfx942 is, counts as discrete here. */
  public boolean isIntegrated() {
    return Knowledge.current().gpus().allAre(this, GpuModels.Trait.INTEGRATED);
  }

  /** Whether it is an integrated GPU that people buy to compute on, as Strix Halo is. */
  public boolean isComputeApu() {
    return Knowledge.current().gpus().allAre(this, GpuModels.Trait.COMPUTE);
  }

  public boolean has(TargetFacts.Property property) {
    return Knowledge.current().targets().has(this, property);
  }

  public boolean isInstinct() {
    return Knowledge.current().gpus().allAre(this, GpuModels.Trait.INSTINCT);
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
