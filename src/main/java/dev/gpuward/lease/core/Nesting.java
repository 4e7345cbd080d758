package dev.gpuward.lease.core;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.gpu.PciAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;

/** A command within a lease may ask for another. Its outer lease then waits for it. */
final class Nesting {
  private Nesting() {}

  /** The ids of the leases within which it runs, from the innermost. */
  static SequencedSet<Long> around(Draft draft, Lease lease) {
    var outer = new LinkedHashSet<Long>();
    Optional<Lease> next = draft.ownerOf(lease.client().process());
    while (next.isPresent() && outer.add(next.get().id())) {
      next = draft.ownerOf(next.get().client().process());
    }
    return outer;
  }

  /** Of waiters that are each kept out by a lease that waits for one of them, the newest goes. */
  static void refuseDeadlocks(Draft draft) {
    List<Lease> blocked =
        draft.leases(lease -> lease.is(Stage.WAITING) && !around(draft, lease).isEmpty());
    while (!blocked.isEmpty()) {
      Set<Long> staying =
          blocked.stream().flatMap(waiter -> around(draft, waiter).stream()).collect(toSet());
      if (!blocked.removeIf(waiter -> fitsBeside(draft, waiter, staying))) {
        Lease newest = blocked.removeLast();
        draft.end(
            newest,
            Event.Kind.REFUSED,
            fitsBeside(draft, newest, around(draft, newest))
                ? "it would wait for ever, for a lease that is itself waiting for the one around this command"
                : "it runs within the lease "
                    + draft.lease(around(draft, newest).getFirst()).orElseThrow().name()
                    + ", which is in its way");
      }
    }
  }

  private static boolean fitsBeside(Draft draft, Lease waiter, Set<Long> staying) {
    return waiter.cards().stream()
            .filter(card -> fitsBeside(draft, waiter.terms(), card, staying))
            .count()
        >= waiter.request().count();
  }

  private static boolean fitsBeside(Draft draft, Terms terms, PciAddress card, Set<Long> staying) {
    List<Lease> holders =
        draft.holdersOf(card).stream().filter(holder -> staying.contains(holder.id())).toList();
    if (holders.stream().anyMatch(holder -> Room.excludes(holder, terms))) {
      return false;
    }
    Optional<Sample> sample = draft.card(card).latest();
    if (holders.isEmpty() || sample.isEmpty() || terms.isWhole()) {
      return true;
    }
    long charged = holders.stream().mapToLong(holder -> holder.charge(card)).sum();
    // Unattributed memory may be theirs, and then it stays as long as they do.
    long hidden =
        holders.stream().allMatch(holder -> holder.share(card).wasSeen())
            ? 0
            : Proof.baseline(draft, card, sample.get()).vram();
    return terms.needs().orElseThrow() + charged + hidden + draft.policy.reserve()
        <= sample.get().capacity();
  }
}
