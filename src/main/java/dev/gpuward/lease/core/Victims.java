package dev.gpuward.lease.core;

import dev.gpuward.base.Order;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Whom to drain so that a waiter fits on one card: nobody, if enough are leaving already. */
record Victims(Room room, List<Lease> leases) {
  /** The lowest classes, and then the fewest. */
  static final Comparator<Victims> CHEAPEST_FIRST =
      (a, b) ->
          a.highestRank() != b.highestRank()
              ? Integer.compare(a.highestRank(), b.highestRank())
              : Integer.compare(a.leases.size(), b.leases.size());

  /** Empty if no draining that is allowed would make it fit. */
  static Optional<Victims> choose(Draft draft, Lease waiter, Room room) {
    List<Lease> leaving =
        room.holders().stream().filter(holder -> holder.stage().isLeaving()).toList();
    Predicate<List<Lease>> isEnough =
        victims ->
            room.fits(waiter.terms(), Stream.concat(leaving.stream(), victims.stream()).toList());
    Iterator<Lease> candidates =
        room.holders().stream()
            .filter(holder -> yields(draft, holder, waiter) && turnLeft(draft, holder, waiter) <= 0)
            .sorted(Order.by(holder -> holder.phase().since()))
            .sorted(Order.by(holder -> -holder.terms().priority().ordinal()))
            .iterator();
    var victims = new ArrayList<Lease>();
    while (!isEnough.test(victims)) {
      if (!candidates.hasNext()) {
        return Optional.empty();
      }
      victims.add(candidates.next());
    }
    // A later, larger victim may have made an earlier one needless.
    for (Lease victim : List.copyOf(victims).reversed()) {
      if (isEnough.test(victims.stream().filter(other -> other.id() != victim.id()).toList())) {
        victims.removeIf(other -> other.id() == victim.id());
      }
    }
    return Optional.of(new Victims(room, victims));
  }

  private int highestRank() {
    return leases.stream()
        .mapToInt(victim -> -victim.terms().priority().ordinal())
        .max()
        .orElse(Integer.MIN_VALUE);
  }

  /** Whether it gives way to the waiter, once its minimum turn is over. */
  static boolean yields(Draft draft, Lease holder, Lease waiter) {
    return holder.is(Stage.ACTIVE)
        && !holder.terms().pinned()
        && waiter.terms().priority().outranks(holder.terms().priority())
        && !Nesting.around(draft, waiter).contains(holder.id());
  }

  static long turnLeft(Draft draft, Lease holder, Lease waiter) {
    return waiter.terms().priority() == Priority.HOLD
        ? 0
        : holder.phase().since() + draft.policy.minimumTurn() - draft.now;
  }
}
