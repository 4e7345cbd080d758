package dev.gpuward.base;

import java.util.List;

/** Sizes in binary units. */
public final class Sizes {
  public static final long KIB = 1L << 10;
  public static final long MIB = 1L << 20;
  public static final long GIB = 1L << 30;
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private Sizes() {}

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
