package dev.gpuward.lease.core;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Order;
import dev.gpuward.base.Sizes;
import dev.gpuward.gpu.PciAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One pass over the waiters, by class and then arrival. Each is granted, refused or told why not.
 */
final class Queue {
  private final Draft draft;

  /** The first waiter of this pass that each card is kept for. */
  private final Map<PciAddress, Lease> keptFor = new HashMap<>();

  private final Map<PciAddress, Integer> queued = new HashMap<>();
  private final Map<PciAddress, List<Lease>> holders = new HashMap<>();

  Queue(Draft draft) {
    this.draft = draft;
  }

  void serve() {
    List<Lease> waiters = draft.leases(lease -> lease.stage().isQueued());
    waiters.sort(Order.by(Queue::askedAt));
    waiters.sort(Order.by(waiter -> waiter.terms().priority()));
    // A holder is waiting for these, so to keep a card from them for another could be a deadlock.
    waiters.sort(Order.by(waiter -> Nesting.around(draft, waiter).isEmpty()));
    // One that was parked may have been evicted for an earlier one.
    waiters.forEach(
        waiter ->
            draft
                .lease(waiter.id())
                .filter(current -> current.stage().isQueued())
                .ifPresent(this::consider));
  }

  private void consider(Lease waiter) {
    if (waiter.client().link() != Client.Link.CONNECTED) {
      awaitReturn(waiter);
      return;
    }
    int place =
        1
            + waiter.cards().stream()
                .mapToInt(card -> queued.getOrDefault(card, 0))
                .max()
                .orElseThrow();
    var reasons = new Reasons(draft, waiter, place);
    if (waiter.cards().stream().anyMatch(card -> isAboutToAnswer(draft.card(card), waiter))) {
      tell(waiter, reasons.sampling(), waiter.cards());
      return;
    }
    List<Room> rooms = rooms(waiter);
    List<Room> open = rooms.stream().filter(room -> !keptFor.containsKey(room.address())).toList();
    if (!refuseIfTooLarge(waiter, rooms) && !grant(waiter, open)) {
      keepWaiting(waiter, rooms, open, reasons);
    }
  }

  /**
   * After a restart it keeps its place for a while, but nothing is given to it or drained for it.
   */
  private void awaitReturn(Lease waiter) {
    if (draft.now - waiter.phase().since() >= Restart.PLACE_KEPT) {
      turnAway(waiter, Event.Kind.CANCELLED, "its client did not come back");
    } else {
      standInLine(waiter, waiter.cards());
    }
  }

  private void turnAway(Lease waiter, Event.Kind kind, String reason) {
    if (waiter.is(Stage.RECALLED)) {
      Parking.withdraw(draft, waiter, reason);
    } else {
      draft.end(waiter, kind, reason);
    }
  }

  /** To choose before every card has answered could drain one while another is free. */
  private boolean isAboutToAnswer(CardState card, Lease waiter) {
    return card.answered().number() <= waiter.phase().mark()
        && (!card.isBeingRead() || draft.now - card.asked().at() <= CardState.STALE);
  }

  private List<Room> rooms(Lease waiter) {
    var rooms = new ArrayList<Room>();
    for (PciAddress address : waiter.cards()) {
      CardState card = draft.card(address);
      card.sampleAfter(waiter.phase().mark(), draft.now)
          .ifPresent(
              sample ->
                  rooms.add(
                      new Room(
                          card,
                          sample,
                          holders.computeIfAbsent(address, draft::holdersOf),
                          draft.policy,
                          waiter.id())));
    }
    return rooms;
  }

  private boolean refuseIfTooLarge(Lease waiter, List<Room> rooms) {
    long needs = waiter.terms().needs().orElse(Long.MIN_VALUE);
    List<Room> small = rooms.stream().filter(room -> room.capacity() < needs).toList();
    if (waiter.cards().size() - small.size() >= waiter.request().count()) {
      return false;
    }
    Room largest = Collections.max(small, Order.by(Room::capacity));
    turnAway(
        waiter,
        Event.Kind.REFUSED,
        "it needs "
            + Sizes.format(needs)
            + ", and "
            + largest.card().label()
            + " can give "
            + Sizes.format(Math.max(0, largest.capacity()))
            + " at most");
    return true;
  }

  private static long askedAt(Lease waiter) {
    return waiter.is(Stage.RECALLED) ? waiter.phase().since() : waiter.client().askedAt();
  }

  private boolean grant(Lease waiter, List<Room> open) {
    Terms terms = waiter.terms();
    int count = waiter.request().count();
    List<Room> ready =
        open.stream()
            .filter(
                room ->
                    room.fits(terms, List.of())
                        && (waiter.role().isHold() || room.ramShortage().isEmpty()))
            .collect(toCollection(ArrayList::new));
    if (ready.size() < count || draft.now < draft.quietUntil) {
      return false;
    }
    if (count < waiter.cards().size()) {
      ready.sort(
          terms.isWhole()
              ? Order.by(room -> room.contest(List.of()).isPresent())
              : Order.by(room -> -room.bytes(List.of())));
    }
    var shares = new LinkedHashMap<PciAddress, Share>();
    for (Room room : ready.subList(0, count)) {
      shares.put(
          room.address(),
          Share.granted(
                  Proof.baseline(draft, room.address(), room.sample()),
                  room.sample().visibleAs(),
                  terms.isWhole() && !waiter.role().isHold()
                      ? room.contest(List.of())
                          .or(() -> Optional.ofNullable(draft.writtenOff.get(room.address())))
                      : Optional.empty())
              .inheriting(waiter.shares().get(room.address())));
    }
    boolean resumes = waiter.is(Stage.RECALLED);

    Lease lease =
        draft.put(
            waiter
                .with(draft.begin(resumes ? Stage.RESUMING : Stage.ACTIVE))
                .with(shares)
                .with(Turn.granted(waiter.role(), draft.now, draft.policy)));
    holders.clear();
    draft.announce(
        Event.Kind.GRANTED,
        lease,
        "after "
            + Durations.format(draft.now - askedAt(waiter))
            + shares.values().stream()
                .flatMap(share -> share.contest().stream())
                .map(what -> "; contested: " + what)
                .collect(joining()));
    Sampling.sendAway(draft, lease);
    if (!resumes) {
      draft.add(new Effect.Start(lease));
    }
    return true;
  }

  private void keepWaiting(Lease waiter, List<Room> rooms, List<Room> open, Reasons reasons) {
    Optional<List<Victims>> plan =
        draft.now < draft.quietUntil ? Optional.empty() : plan(waiter, open);
    Wait why =
        reasons.explain(
            rooms, keptFor, plan.map(chosen -> chosen.stream().map(Victims::room).toList()));
    if (waiter
        .terms()
        .patience()
        .filter(limit -> draft.now - askedAt(waiter) >= limit)
        .isPresent()) {
      turnAway(
          waiter,
          Event.Kind.REFUSED,
          "its wait of "
              + Durations.format(waiter.terms().patience().orElseThrow())
              + " ran out: "
              + why.reason());
      return;
    }
    plan.ifPresent(chosen -> chosen.forEach(victims -> drain(victims, waiter)));
    // One that could not fit even on an emptied card must not keep the others out.
    List<PciAddress> usable =
        rooms.stream()
            .filter(
                room ->
                    room.fits(
                        waiter.terms(),
                        room.others().stream().filter(holder -> !holder.terms().pinned()).toList()))
            .map(Room::address)
            .toList();
    tell(waiter, why, usable.size() < waiter.request().count() ? List.of() : usable);
  }

  /** The cards that are cheapest to clear; empty unless there are enough that can be. */
  private Optional<List<Victims>> plan(Lease waiter, List<Room> open) {
    int count = waiter.request().count();
    return Optional.of(
            open.stream()
                .flatMap(room -> Victims.choose(draft, waiter, room).stream())
                .sorted(Victims.CHEAPEST_FIRST)
                .limit(count)
                .toList())
        .filter(chosen -> chosen.size() == count);
  }

  /**
   * An engine that is yielding already is drained again, so that this waiter's limit counts too.
   */
  private void drain(Victims victims, Lease waiter) {
    Stream<Lease> yielding =
        victims.room().others().stream()
            .filter(
                holder ->
                    holder.is(Stage.YIELDING)
                        && !waiter.terms().conduct().drainsNobody()
                        && !holder.terms().priority().outranks(waiter.terms().priority()));
    // A victim on two of the cards comes up twice, so each is looked up anew.
    Stream.concat(victims.leases().stream(), yielding)
        .forEach(
            victim ->
                draft
                    .lease(victim.id())
                    .ifPresent(current -> Ladder.drain(draft, current, waiter)));
    holders.clear();
  }

  private void tell(Lease waiter, Wait why, Collection<PciAddress> kept) {
    standInLine(waiter, kept);
    if (!waiter.told().equals(Optional.of(why))) {
      draft.put(waiter.with(why));
      draft.add(new Effect.Explain(waiter.id(), why));
    }
  }

  private void standInLine(Lease waiter, Collection<PciAddress> kept) {
    kept.forEach(card -> keptFor.putIfAbsent(card, waiter));
    waiter.cards().forEach(card -> queued.merge(card, 1, Integer::sum));
  }
}
