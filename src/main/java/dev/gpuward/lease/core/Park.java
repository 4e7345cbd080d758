package dev.gpuward.lease.core;

import java.util.Optional;

/**
 * What is known of an engine's parking, now and in the past.
 *
 * @param cost the RAM that its last park took
 * @param ramBefore what was available as this one began
 * @param hasReplied whether the engine says that it has parked
 * @param roomSince since when nothing has stood in the way of its resuming
 */
public record Park(
    Optional<Long> cost, Optional<Long> ramBefore, boolean hasReplied, Optional<Long> roomSince) {
  static final Park NEVER = after(Optional.empty());

  static Park after(Optional<Long> cost) {
    return new Park(cost, Optional.empty(), false, Optional.empty());
  }
}
