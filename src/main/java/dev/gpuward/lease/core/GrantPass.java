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
final class GrantPass {
  private final StateBuilder builder;

  /** The first waiter of this pass that each card is kept for. */
  private final Map<PciAddress, Lease> keptFor = new HashMap<>();

  private final Map<PciAddress, Integer> queued = new HashMap<>();
  private final Map<PciAddress, List<Lease>> holders = new HashMap<>();

  GrantPass(StateBuilder builder) {
    this.builder = builder;
  }

  void serve() {
    List<Lease> waiters = builder.leases(lease -> lease.stage().isQueued());
    waiters.sort(Order.by(GrantPass::askedAt));
    waiters.sort(Order.by(waiter -> waiter.terms().priority()));
    // A holder is waiting for these nested requests, so reserving a card for another request ahead
    // of them could deadlock.
    waiters.sort(Order.by(waiter -> Nesting.around(builder, waiter).isEmpty()));
    // A parked engine may have been evicted earlier in this pass, so its lease is looked up again.
    waiters.forEach(
        waiter ->
            builder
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
    var reasons = new WaitReasons(builder, waiter, place);
    if (waiter.cards().stream().anyMatch(card -> isAboutToAnswer(builder.card(card), waiter))) {
      tell(waiter, reasons.sampling(), waiter.cards());
      return;
    }
    List<CardCapacity> capacities = capacities(waiter);
    List<CardCapacity> open =
        capacities.stream().filter(capacity -> !keptFor.containsKey(capacity.address())).toList();
    if (!refuseIfTooLarge(waiter, capacities) && !grant(waiter, open)) {
      keepWaiting(waiter, capacities, open, reasons);
    }
  }

  /**
   * After a restart of the daemon a waiter keeps its place for a while. Until its client is back,
   * nothing is granted to it or drained for it.
   */
  private void awaitReturn(Lease waiter) {
    if (builder.now - waiter.phase().since() >= Restart.PLACE_KEPT) {
      reject(waiter, Event.Kind.CANCELLED, "its client did not come back");
    } else {
      standInLine(waiter, waiter.cards());
    }
  }

  private void reject(Lease waiter, Event.Kind kind, String reason) {
    if (waiter.is(Stage.RECALLED)) {
      Parking.withdraw(builder, waiter, reason);
    } else {
      builder.end(waiter, kind, reason);
    }
  }

  /**
   * Whether a card's sample is about to arrive. Choosing before then could drain one card while
   * another is free.
   */
  private boolean isAboutToAnswer(CardState card, Lease waiter) {
    return card.answered().number() <= waiter.phase().mark()
        && (!card.isBeingRead() || builder.now - card.asked().at() <= CardState.STALE);
  }

  private List<CardCapacity> capacities(Lease waiter) {
    var capacities = new ArrayList<CardCapacity>();
    for (PciAddress address : waiter.cards()) {
      CardState card = builder.card(address);
      card.sampleAfter(waiter.phase().mark(), builder.now)
          .ifPresent(
              sample ->
                  capacities.add(
                      new CardCapacity(
                          card,
                          sample,
                          holders.computeIfAbsent(address, builder::holdersOf),
                          builder.policy,
                          waiter.id())));
    }
    return capacities;
  }

  private boolean refuseIfTooLarge(Lease waiter, List<CardCapacity> capacities) {
    long needs = waiter.terms().needs().orElse(Long.MIN_VALUE);
    List<CardCapacity> small =
        capacities.stream().filter(capacity -> capacity.usableBytes() < needs).toList();
    if (waiter.cards().size() - small.size() >= waiter.request().count()) {
      return false;
    }
    CardCapacity largest = Collections.max(small, Order.by(CardCapacity::usableBytes));
    reject(
        waiter,
        Event.Kind.REFUSED,
        "it needs "
            + Sizes.format(needs)
            + ", and "
            + largest.card().label()
            + " can give "
            + Sizes.format(Math.max(0, largest.usableBytes()))
            + " at most");
    return true;
  }

  private static long askedAt(Lease waiter) {
    return waiter.is(Stage.RECALLED) ? waiter.phase().since() : waiter.client().askedAt();
  }

  private boolean grant(Lease waiter, List<CardCapacity> open) {
    LeaseTerms terms = waiter.terms();
    int count = waiter.request().count();
    List<CardCapacity> ready =
        open.stream()
            .filter(
                capacity ->
                    capacity.fits(terms, List.of())
                        && (waiter.role().isHold() || capacity.ramShortage().isEmpty()))
            .collect(toCollection(ArrayList::new));
    if (ready.size() < count || builder.now < builder.quietUntil) {
      return false;
    }
    if (count < waiter.cards().size()) {
      ready.sort(
          terms.isWhole()
              ? Order.by(capacity -> capacity.contest(List.of()).isPresent())
              : Order.by(capacity -> -capacity.bytes(List.of())));
    }
    var shares = new LinkedHashMap<PciAddress, CardUsage>();
    for (CardCapacity capacity : ready.subList(0, count)) {
      shares.put(
          capacity.address(),
          CardUsage.granted(
                  ReleaseCheck.baseline(builder, capacity.address(), capacity.sample()),
                  capacity.sample().visibleAs(),
                  terms.isWhole() && !waiter.role().isHold()
                      ? capacity
                          .contest(List.of())
                          .or(() -> Optional.ofNullable(builder.writtenOff.get(capacity.address())))
                      : Optional.empty())
              .inheriting(waiter.shares().get(capacity.address())));
    }
    boolean resumes = waiter.is(Stage.RECALLED);

    Lease lease =
        builder.put(
            waiter
                .with(builder.begin(resumes ? Stage.RESUMING : Stage.ACTIVE))
                .with(shares)
                .with(Turn.granted(waiter.role(), builder.now, builder.policy)));
    holders.clear();
    builder.announce(
        Event.Kind.GRANTED,
        lease,
        "after "
            + Durations.format(builder.now - askedAt(waiter))
            + shares.values().stream()
                .flatMap(share -> share.contest().stream())
                .map(what -> "; contested: " + what)
                .collect(joining()));
    Sampling.sendAway(builder, lease);
    if (!resumes) {
      builder.add(new Effect.Start(lease));
    }
    return true;
  }

  private void keepWaiting(
      Lease waiter, List<CardCapacity> capacities, List<CardCapacity> open, WaitReasons reasons) {
    Optional<List<Victims>> plan =
        builder.now < builder.quietUntil ? Optional.empty() : plan(waiter, open);
    Wait why =
        reasons.explain(
            capacities,
            keptFor,
            plan.map(chosen -> chosen.stream().map(Victims::capacity).toList()));
    if (waiter
        .terms()
        .timeout()
        .filter(limit -> builder.now - askedAt(waiter) >= limit)
        .isPresent()) {
      reject(
          waiter,
          Event.Kind.REFUSED,
          "its wait of "
              + Durations.format(waiter.terms().timeout().orElseThrow())
              + " ran out: "
              + why.reason());
      return;
    }
    plan.ifPresent(chosen -> chosen.forEach(victims -> drain(victims, waiter)));
    // A waiter that would not fit even on an emptied card must not block those behind it.
    List<PciAddress> usable =
        capacities.stream()
            .filter(
                capacity ->
                    capacity.fits(
                        waiter.terms(),
                        capacity.others().stream()
                            .filter(holder -> !holder.terms().pinned())
                            .toList()))
            .map(CardCapacity::address)
            .toList();
    tell(waiter, why, usable.size() < waiter.request().count() ? List.of() : usable);
  }

  /** The cards that are cheapest to clear; empty unless there are enough that can be. */
  private Optional<List<Victims>> plan(Lease waiter, List<CardCapacity> open) {
    int count = waiter.request().count();
    return Optional.of(
            open.stream()
                .flatMap(capacity -> Victims.choose(builder, waiter, capacity).stream())
                .sorted(Victims.CHEAPEST_FIRST)
                .limit(count)
                .toList())
        .filter(chosen -> chosen.size() == count);
  }

  /**
   * Drains the chosen holders. An engine that is already giving way is asked again, so that this
   * waiter's time limit applies too.
   */
  private void drain(Victims victims, Lease waiter) {
    Stream<Lease> yielding =
        victims.capacity().others().stream()
            .filter(
                holder ->
                    holder.is(Stage.YIELDING)
                        && !waiter.terms().drainPolicy().drainsNobody()
                        && !holder.terms().priority().outranks(waiter.terms().priority()));
    // A victim on two of the cards comes up twice, so each is looked up anew.
    Stream.concat(victims.leases().stream(), yielding)
        .forEach(
            victim ->
                builder
                    .lease(victim.id())
                    .ifPresent(current -> StopSequence.drain(builder, current, waiter)));
    holders.clear();
  }

  private void tell(Lease waiter, Wait why, Collection<PciAddress> kept) {
    standInLine(waiter, kept);
    if (!waiter.told().equals(Optional.of(why))) {
      builder.put(waiter.with(why));
      builder.add(new Effect.Explain(waiter.id(), why));
    }
  }

  private void standInLine(Lease waiter, Collection<PciAddress> kept) {
    kept.forEach(card -> keptFor.putIfAbsent(card, waiter));
    waiter.cards().forEach(card -> queued.merge(card, 1, Integer::sum));
  }
}
