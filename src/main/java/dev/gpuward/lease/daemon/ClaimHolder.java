package dev.gpuward.lease.daemon;

import static dev.gpuward.base.Sizes.MIB;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.lease.claim.Claim;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.DrainPolicy;
import dev.gpuward.lease.core.Input;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.LeaseTerms;
import dev.gpuward.lease.core.Request;
import dev.gpuward.lease.core.Role;
import dev.gpuward.os.Self;
import dev.gpuward.system.ProcessId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Holds cards for one claim. Each card has a lease of its own, so that a pinned holder on one card
 * does not delay the others.
 */
final class ClaimHolder {
  private static final long SHOWING = 64 * MIB;

  private final Claim claim;
  private final Broker broker;
  private final List<PciAddress> cards;

  /** Since the program appeared: the cards that it has used, and those that were asked for. */
  private final Set<PciAddress> used = new HashSet<>();

  private final Set<PciAddress> asked = new HashSet<>();
  private long lingersUntil = Long.MIN_VALUE;

  ClaimHolder(Claim claim, Broker broker) {
    this.claim = claim;
    this.broker = broker;
    this.cards =
        claim.holds()
            ? CardSelection.forHold(broker.cards(), claim.gpus()).candidates()
            : List.of();
  }

  void update(Set<ProcessId> matches) {
    long now = Self.now();
    for (PciAddress card : cards) {
      if (broker
          .state()
          .card(card)
          .latest()
          .filter(sample -> sample.heldBy(matches).most() >= SHOWING)
          .isPresent()) {
        used.add(card);
      }
    }
    boolean wasRestored =
        cards.stream()
            .flatMap(card -> lease(card).stream())
            .anyMatch(lease -> lease.client().link() == Client.Link.AWAITED);
    lingersUntil = matches.isEmpty() && !wasRestored ? lingersUntil : now + claim.linger();
    if (now > lingersUntil) {
      used.clear();
    }
    for (PciAddress card : cards) {
      if (now > lingersUntil || !(used.isEmpty() || used.contains(card))) {
        lease(card).ifPresent(lease -> broker.step(new Input.Left(lease.id())));
        asked.remove(card);
      } else if (asked.add(card)) {
        // Each card is asked for only once, so that `gpuward stop` lasts until the program has
        // ended.
        broker.step(
            new Input.Asked(
                new Request(
                    LeaseTerms.ofHold(claim.name(), DrainPolicy.of(Role.HOLD), Optional.empty()),
                    List.of(card),
                    1),
                client(card),
                false));
      }
    }
  }

  private Optional<Lease> lease(PciAddress card) {
    return broker.state().leaseOf(client(card).process());
  }

  private Client client(PciAddress card) {
    return Client.internal("claim " + claim.name() + " " + card, Self.uid(), Self.now());
  }
}
