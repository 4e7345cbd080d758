package dev.gpuward.lease.core;

import java.util.Locale;

/** Where a lease is in its life. After its final event it is gone, and has no stage. */
public enum Stage {
  WAITING,
  ACTIVE,
  /** It has been told to stop. */
  DRAINING,
  /** Its command has ended, and the driver has yet to show the memory as free. */
  RELEASING,
  /** The proof is overdue. */
  STUCK;

  /** Whether its memory is expected back without anyone's help. */
  public boolean isLeaving() {
    return this == DRAINING || this == RELEASING;
  }

  public boolean hasEnded() {
    return this == RELEASING || this == STUCK;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
