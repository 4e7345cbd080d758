package dev.gpuward.base;

import java.util.Optional;

/** Numbers from text that may hold anything. */
public final class Numbers {
  private Numbers() {}

  public static Optional<Long> decimal(String text) {
    return parse(text.strip(), 10);
  }

  /** A count or an id: not negative, and small enough for an int. */
  public static Optional<Integer> natural(String text) {
    return decimal(text).filter(n -> n >= 0 && n <= Integer.MAX_VALUE).map(Long::intValue);
  }

  /** With or without "0x". */
  public static Optional<Long> hex(String text) {
    String digits = text.strip();
    return parse(digits.startsWith("0x") ? digits.substring(2) : digits, 16);
  }

  public static Optional<Long> octal(String text) {
    return parse(text.strip(), 8);
  }

  /** Lower-case hex, padded with zeros. */
  public static String toHex(long value, int width) {
    String digits = Long.toHexString(value);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  private static Optional<Long> parse(String digits, int radix) {
    try {
      // Ids and addresses fill all 64 bits.
      return Optional.of(
          digits.startsWith("-")
              ? Long.parseLong(digits, radix)
              : Long.parseUnsignedLong(digits, radix));
    } catch (NumberFormatException _) {
      return Optional.empty();
    }
  }
}
