package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.GIB;

import dev.gpuward.base.Durations;
import dev.gpuward.host.Glob;
import java.util.List;

/**
 * What a daemon can be told.
 *
 * @param reserve VRAM on each card that sized leases leave alone
 * @param releaseTimeout how long a lease's memory may take to come back before the lease is stuck
 * @param strict whether only the baseline proves a release, and only reclaim writes one off
 * @param apuRamFloor the RAM that must be available for an APU to be granted
 * @param allowed globs for the programs, such as a desktop, whose unleased memory is expected
 */
public record DaemonPolicy(
    long reserve,
    long minimumTurn,
    long releaseTimeout,
    boolean strict,
    List<String> allowed,
    long apuRamFloor) {
  /** Events have no field for the cause of a refusal, so `bench` looks for these words. */
  public static final String APU_RAM_FLOOR_REASON = "an APU needs more than";

  public static final DaemonPolicy DEFAULT =
      new DaemonPolicy(0, 10 * Durations.SECOND, 30 * Durations.SECOND, false, List.of(), 2 * GIB);

  boolean allows(String program) {
    return allowed.stream().anyMatch(glob -> Glob.matches(glob, program));
  }
}
