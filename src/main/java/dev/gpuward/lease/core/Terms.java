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
    long grace) {
  public static final long DEFAULT_GRACE = 30 * Durations.SECOND;

  public boolean isWhole() {
    return needs.isEmpty();
  }
}
