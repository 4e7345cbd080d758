package dev.gpuward.lease.core;

import java.util.Locale;

/** Where a lease is in its life. After its final event it is gone, and has no stage. */
public enum Stage {
  WAITING,
  ACTIVE,
  /** An engine is to give way once it is between requests. */
  YIELDING,
  /** An engine gets a moment to unload before it is signalled. */
  UNLOADING,
  /** It has been signalled. */
  DRAINING,
  PARKING,
  PARKED,
  /** It is parked, and in the queue to resume. */
  RECALLED,
  RESUMING,
  /** Its command has ended, and the driver has yet to show the memory as free. */
  RELEASING,
  /** The memory has not come back in time. */
  STUCK;

  /** Whether its memory is expected back without anyone's help. */
  public boolean isLeaving() {
    return this == YIELDING || isShedding();
  }

  /** Whether the driver may be in the middle of freeing its memory. */
  boolean isShedding() {
    return this == UNLOADING || this == DRAINING || this == PARKING || this == RELEASING;
  }

  public boolean hasEnded() {
    return this == RELEASING || this == STUCK;
  }

  public boolean isParked() {
    return this == PARKED || this == RECALLED;
  }

  public boolean isQueued() {
    return this == WAITING || this == RECALLED;
  }

  /** The state that people are shown, which does not tell the steps of a drain apart. */
  public Stage shown() {
    return this == YIELDING || this == UNLOADING ? DRAINING : this == RECALLED ? WAITING : this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
