package dev.gpuward.gpu;

import dev.gpuward.base.Numbers;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A GPU's identity, such as 0000:03:00.0. Ordinals belong to whoever issued them. */
public record PciAddress(long domain, int location) implements Comparable<PciAddress> {
  private static final Pattern FORM =
      Pattern.compile("(?:(\\p{XDigit}{4,8}):)?(\\p{XDigit}{2}):([01]\\p{XDigit})\\.([0-7])");

  /** Takes the kernel's form, nvidia-smi's with its long domain, and lspci's without one. */
  public static Optional<PciAddress> parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      return Optional.empty();
    }
    long domain = parts.group(1) == null ? 0 : Long.parseLong(parts.group(1), 16);
    return Optional.of(
        new PciAddress(
            domain,
            Integer.parseInt(parts.group(2), 16) << 8
                | Integer.parseInt(parts.group(3), 16) << 3
                | Integer.parseInt(parts.group(4))));
  }

  /** The first function of the same device. */
  public PciAddress firstFunction() {
    return new PciAddress(domain, location & ~7);
  }

  @Override
  public int compareTo(PciAddress other) {
    return Long.compare(domain << 16 | location, other.domain << 16 | other.location);
  }

  // Written out because the generated forms are slow to link at start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PciAddress address && compareTo(address) == 0;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(domain << 16 | location);
  }

  @Override
  public String toString() {
    return Numbers.toHex(domain, 4)
        + ":"
        + Numbers.toHex(location >> 8, 2)
        + ":"
        + Numbers.toHex(location >> 3 & 31, 2)
        + "."
        + (location & 7);
  }
}
