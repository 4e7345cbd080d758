package dev.gpuward.runtime;

import java.util.Locale;

/** One thing against a build: what was wanted, and what was found. */
public record Reason(Kind kind, String wanted, String found) {
  public enum Kind {
    FORMAT,
    ABI,
    OS,
    ARCHITECTURE,
    NO_ADAPTER,
    TARGET_NOT_BUILT,
    TARGET_UNKNOWN,
    LIBRARY_MISSING,
    LIBRARY_TOO_OLD,
    LIBRARY_DAMAGED,
    LIBRARY_UNREADABLE,
    DRIVER_TOO_OLD,
    EXCLUDED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String toString() {
    return kind.toString().replace('_', ' ') + ": wanted " + wanted + "; found " + found;
  }
}
