package dev.gpuward.lease.core;

import dev.gpuward.base.Durations;
import dev.gpuward.os.Signal;
import java.util.Optional;

/**
 * What a client asks for, apart from which cards.
 *
 * @param needs bytes on each card; empty for whole cards
 * @param patience how long it waits at most
 * @param drainSignal what its members get first when it is drained
 * @param grace how long they then have before they are killed
 */
public record Terms(
    String name,
    Priority priority,
    Optional<Long> needs,
    boolean pinned,
    boolean waitsIfContested,
    Optional<Long> patience,
    Signal drainSignal,
    long grace,
    Conduct conduct) {
  public static final long DEFAULT_GRACE = 30 * Durations.SECOND;

  /** A hold is always whole, pinned and of the top class. */
  public static Terms ofHold(String name, Conduct conduct, Optional<Long> patience) {
    return new Terms(
        name,
        Priority.HOLD,
        Optional.empty(),
        true,
        false,
        patience,
        Signal.TERM,
        DEFAULT_GRACE,
        conduct);
  }

  /** The same, for a request that only takes what is free. */
  public Terms meek(Optional<Long> limit) {
    return new Terms(
        name,
        priority,
        needs,
        pinned,
        waitsIfContested,
        limit,
        drainSignal,
        grace,
        new Conduct(conduct.role(), conduct.parks(), conduct.drainMax(), true, conduct.drivers()));
  }

  public boolean isWhole() {
    return needs.isEmpty();
  }
}
