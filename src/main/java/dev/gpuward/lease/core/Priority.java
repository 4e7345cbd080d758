package dev.gpuward.lease.core;

import java.util.List;
import java.util.Locale;

/** A higher class drains a lower one. They are listed from the highest. */
public enum Priority {
  HOLD,
  FOREGROUND,
  INTERACTIVE,
  BATCH;

  public boolean outranks(Priority other) {
    return compareTo(other) < 0;
  }

  /** From 0, for the lowest. */
  public int rank() {
    return List.of(values()).reversed().indexOf(this);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
