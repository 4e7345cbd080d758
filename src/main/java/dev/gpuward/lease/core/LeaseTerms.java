package dev.gpuward.lease.core;

import dev.gpuward.base.Durations;
import dev.gpuward.os.Signal;
import java.util.Optional;

/**
 * What a client asks for, apart from which cards.
 *
 * @param needs bytes on each card; empty for whole cards
 * @param timeout how long it waits at most
 * @param drainSignal what its members get first when it is drained
 * @param grace how long they then have before they are killed
 */
public record LeaseTerms(
    String name,
    Priority priority,
    Optional<Long> needs,
    boolean pinned,
    boolean waitsIfContested,
    Optional<Long> timeout,
    Signal drainSignal,
    long grace,
    DrainPolicy drainPolicy) {
  public static final long DEFAULT_GRACE = 30 * Durations.SECOND;

  /** A hold is always whole, pinned and of the top class. */
  public static LeaseTerms ofHold(String name, DrainPolicy drainPolicy, Optional<Long> timeout) {
    return new LeaseTerms(
        name,
        Priority.HOLD,
        Optional.empty(),
        true,
        false,
        timeout,
        Signal.TERM,
        DEFAULT_GRACE,
        drainPolicy);
  }

  /** These terms, changed so that the request takes only what is free and drains nobody. */
  public LeaseTerms withoutPreemption(Optional<Long> limit) {
    return new LeaseTerms(
        name,
        priority,
        needs,
        pinned,
        waitsIfContested,
        limit,
        drainSignal,
        grace,
        new DrainPolicy(
            drainPolicy.role(),
            drainPolicy.parks(),
            drainPolicy.drainMax(),
            true,
            drainPolicy.drivers()));
  }

  public boolean isWhole() {
    return needs.isEmpty();
  }
}
