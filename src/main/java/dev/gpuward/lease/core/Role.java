package dev.gpuward.lease.core;

import java.util.Locale;

/** What kind of holder a lease has. */
public enum Role {
  JOB,
  /** A server that can say when it is between requests. */
  ENGINE,
  /** An engine that someone else runs. It is asked to unload, and never signalled. */
  ADOPTED,
  /** It only keeps others off the card. */
  HOLD,
  /** A hold during which the card belongs to a virtual machine. */
  PASSTHROUGH;

  public boolean serves() {
    return this == ENGINE || this == ADOPTED;
  }

  public boolean isHold() {
    return this == HOLD || this == PASSTHROUGH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
