package dev.gpuward.doctor;

import java.util.Locale;

/** Errors and warnings are findings. A hint leaves a machine healthy and is never applied. */
public enum Severity {
  ERROR,
  WARNING,
  HINT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
