package dev.gpuward.lease.core;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.gpu.PciAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A command within a lease may ask for another. Its outer lease then waits for it. */
final class Nesting {
  private Nesting() {}

  /** The ids of the leases within which it runs, at any depth. */
  static Set<Long> around(Draft draft, Lease lease) {
    var outer = new TreeSet<Long>();
    for (Optional<Lease> next = lease.request().outer().flatMap(draft::lease);
        next.isPresent();
        next = next.get().request().outer().flatMap(draft::lease)) {
      outer.add(next.get().id());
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
                    + draft.lease(newest.request().outer().orElseThrow()).orElseThrow().name()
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
    long needed =
        terms.needs().orElse(0L)
            + draft.policy.reserve()
            + holders.stream().mapToLong(holder -> holder.charge(card)).sum();
    return holders.isEmpty()
        || (holders.stream().noneMatch(holder -> Room.excludes(holder, terms))
            && draft.card(card).latest().filter(sample -> needed > sample.capacity()).isEmpty());
  }
}
