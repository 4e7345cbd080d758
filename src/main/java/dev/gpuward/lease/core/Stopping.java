package dev.gpuward.lease.core;

import dev.gpuward.os.Signal;
import dev.gpuward.system.ProcessId;
import java.util.Optional;
import java.util.Set;

/**
 * How far the stopping of a lease's members has come.
 *
 * @param owed the signal that goes out at the next count of the members
 * @param signalled those that have had this rung's signal
 * @param reclaimed whether a person has given up on the proof
 */
public record Stopping(
    Optional<Signal> owed,
    long killAt,
    boolean killing,
    Set<ProcessId> signalled,
    boolean reclaimed) {

  /** For a passthrough, whose processes may be the virtual machine. */
  static final Stopping NEVER =
      new Stopping(Optional.empty(), Conduct.NO_LIMIT, false, Set.of(), false);

  static Stopping with(Signal signal, long killAt, boolean reclaimed) {
    return new Stopping(Optional.of(signal), killAt, false, Set.of(), reclaimed);
  }

  Stopping owing(Signal signal) {
    return new Stopping(Optional.of(signal), killAt, killing, signalled, reclaimed);
  }

  Stopping sentTo(Set<ProcessId> members, boolean killed) {
    return new Stopping(Optional.empty(), killAt, killed, members, reclaimed);
  }
}
