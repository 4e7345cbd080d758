package dev.gpuward.lease.core;

import static java.util.Objects.requireNonNull;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.system.ProcessId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/**
 * All that the scheduler knows.
 *
 * @param leases by id, which is also the order of arrival
 * @param quietUntil nothing is granted before then, so that forgotten holders can come back
 * @param claimed the processes whose memory a rule of the config explains
 * @param peaks the most that recent names were seen to hold, oldest first
 */
public record State(
    DaemonPolicy policy,
    Map<PciAddress, CardState> cards,
    SortedMap<Long, Lease> leases,
    Counters counters,
    long quietUntil,
    Map<String, Memory> peaks,
    Map<ProcessId, String> claimed) {

  /** The last number given to a lease, an event and a sample. */
  public record Counters(long lease, long event, long sample) {}

  public Optional<Lease> lease(long id) {
    return Optional.ofNullable(leases.get(id));
  }

  public CardState card(PciAddress address) {
    return requireNonNull(cards.get(address));
  }

  /**
   * The lease of a client. A process has one at a time, not counting those that only wait for their
   * memory to come back.
   */
  public Optional<Lease> leaseOf(ProcessId client) {
    return leases.values().stream()
        .filter(lease -> lease.client().process().equals(client))
        .filter(lease -> !lease.stage().hasEnded() || !lease.members().isEmpty())
        .findAny();
  }

  public List<Lease> holders() {
    return leases.values().stream().filter(lease -> !lease.is(Stage.WAITING)).toList();
  }

  /** How long the scheduler can do without a tick. */
  public long timeout() {
    return leases.values().stream()
            .anyMatch(lease -> !lease.is(Stage.ACTIVE) && !lease.is(Stage.PARKED))
        ? 100
        : leases.isEmpty() ? Long.MAX_VALUE : Sampling.PERIOD;
  }
}
