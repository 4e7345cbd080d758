package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.MIB;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a lease on one of its cards.
 *
 * @param baseline the card's unattributed memory before the lease had any
 * @param floor the lowest unattributed memory in the lease's last seconds, once it is leaving
 * @param measured what its members hold, or last held when they could be read
 * @param visibleAs what the runtime called the card at the grant
 * @param contest what else held the card at a whole-card grant
 */
public record CardUsage(
    Optional<Memory> baseline,
    Optional<Memory> floor,
    Memory measured,
    Memory peak,
    boolean wasUnobserved,
    Optional<String> visibleAs,
    Optional<String> contest) {

  /**
   * Any less than this is only the driver's own bookkeeping, and does not show that the driver
   * reports a process's buffers.
   */
  private static final long WORTH_SEEING = 16 * MIB;

  /** For a command that was running before the daemon knew of it. */
  static final CardUsage LATE =
      new CardUsage(
          Optional.empty(),
          Optional.empty(),
          Memory.NONE,
          Memory.NONE,
          false,
          Optional.empty(),
          Optional.empty());

  static CardUsage granted(Memory baseline, Optional<String> visibleAs, Optional<String> contest) {
    return new CardUsage(
        Optional.of(baseline),
        Optional.empty(),
        Memory.NONE,
        Memory.NONE,
        false,
        visibleAs,
        contest);
  }

  /**
   * Whether the driver ever reported memory under the lease's processes. If not, the card's
   * unattributed memory may include the lease's.
   */
  public boolean wasSeen() {
    return peak.most() >= WORTH_SEEING && !wasUnobserved;
  }

  /** The lower of the baseline and the floor. */
  Optional<Memory> lowest() {
    return baseline.map(before -> floor.map(before::min).orElse(before));
  }

  /** For an engine that resumes, with what was measured of it before. */
  CardUsage inheriting(@Nullable CardUsage earlier) {
    return earlier == null
        ? this
        : new CardUsage(
            baseline,
            floor,
            earlier.measured,
            earlier.peak,
            earlier.wasUnobserved,
            visibleAs,
            contest);
  }

  CardUsage withBaseline(Memory unattributed) {
    return new CardUsage(
        Optional.of(unattributed), floor, measured, peak, wasUnobserved, visibleAs, contest);
  }

  CardUsage withFloor(Optional<Memory> unattributed) {
    return new CardUsage(baseline, unattributed, measured, peak, wasUnobserved, visibleAs, contest);
  }

  /**
   * Records a new measurement. While a process cannot be observed the figure never falls, because
   * unreadable does not mean empty.
   */
  CardUsage measuring(Memory visible, boolean unobserved) {
    return new CardUsage(
        baseline,
        floor,
        unobserved ? measured.max(visible) : visible,
        peak.max(visible),
        wasUnobserved || unobserved,
        visibleAs,
        contest);
  }
}
