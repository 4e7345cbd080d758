package dev.gpuward.base;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes in binary units. */
public final class Sizes {
  public static final long KIB = 1L << 10;
  public static final long MIB = 1L << 20;
  public static final long GIB = 1L << 30;

  /** More than any memory, and small enough that sums of sizes cannot overflow. */
  public static final long LARGEST = 1L << 50;

  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private static final Pattern TYPED =
      Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)\\s*(?:([kmgt])(?:i?b?)|b)");

  private Sizes() {}

  /** Such as 8G, 8GiB, 8 gb or 512m, all binary. An error calls the text by {@code name}. */
  public static long parse(String name, String text) {
    String typed = text.strip().toLowerCase(Locale.ROOT);
    if (typed.equals("0")) {
      return 0;
    }
    Matcher parts = TYPED.matcher(typed);
    if (!parts.matches()) {
      throw new Failure(
          name
              + " "
              + text
              + (typed.matches("[\\d.]+")
                  ? " has no unit. Try " + Spelling.example(name, typed + "G") + "."
                  : " is not a size. Try 8G, 1.5G or 512M."));
    }
    int power = parts.group(2) == null ? 0 : 1 + "kmgt".indexOf(parts.group(2));
    double bytes = Math.scalb(Double.parseDouble(parts.group(1)), 10 * power);
    if (bytes > LARGEST) {
      throw new Failure(name + " " + text + " is more than " + format(LARGEST));
    }
    return Math.round(bytes);
  }

  /** For example "16.4 GiB" or "512 MiB". */
  public static String format(long bytes) {
    int power = power(bytes);
    return scaled(bytes, power) + " " + UNITS.get(power);
  }

  /** For example "17.2 / 24 GiB". */
  public static String formatPart(long part, long whole) {
    return scaled(part, power(whole)) + " / " + format(whole);
  }

  private static int power(long bytes) {
    return bytes <= 0 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
  }

  private static String scaled(long bytes, int power) {
    long tenths = Math.round(10.0 * bytes / (1L << (10 * power)));
    return tenths / 10 + (tenths % 10 == 0 ? "" : "." + Math.abs(tenths % 10));
  }
}
