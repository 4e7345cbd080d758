package dev.gpuward.doctor;

import java.util.Locale;

/** The answer in one word. */
public enum Verdict {
  READY,
  DEGRADED,
  BROKEN,
  NO_GPU,
  UNKNOWN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
