package dev.gpuward.lease.core;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Sizes;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.system.ProcessId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** When cards are read, and what a reading changes. */
final class Sampling {
  static final long PERIOD = Durations.SECOND;

  /** A read this late counts as failed. Its answer is still taken. */
  private static final long DEADLINE = 10 * Durations.SECOND;

  private Sampling() {}

  static void plan(Draft draft) {
    for (CardState card : draft.cards()) {
      if (card.isBeingRead()) {
        if (draft.now - card.asked().at() >= DEADLINE) {
          fail(draft, card, "it does not answer", card.answered());
        }
        continue;
      }
      List<Lease> interested = draft.leases(lease -> lease.cards().contains(card.address()));
      boolean isAwaited = interested.stream().anyMatch(lease -> awaitsSample(lease, card));
      boolean isDue = !interested.isEmpty() && draft.now - card.asked().at() >= PERIOD;
      if (card.card().refusal().isEmpty()
          && passthroughOn(draft, card).isEmpty()
          && (card.wanted() || isAwaited || isDue)) {
        draft.put(card.asking(draft.nextSample()));
        draft.add(new Effect.Read(card.address(), purpose(interested)));
      }
    }
  }

  private static boolean awaitsSample(Lease lease, CardState card) {
    boolean needsOne = !lease.is(Stage.ACTIVE) || lease.share(card.address()).baseline().isEmpty();
    return needsOne && lease.phase().mark() >= card.asked().number();
  }

  private static Effect.Purpose purpose(List<Lease> interested) {
    if (interested.stream().allMatch(lease -> lease.is(Stage.WAITING))) {
      return Effect.Purpose.SURVEY;
    }
    if (interested.stream()
        .anyMatch(
            lease ->
                (lease.is(Stage.RELEASING) && lease.members().isEmpty())
                    || lease.is(Stage.PARKING))) {
      return Effect.Purpose.PROOF;
    }
    return interested.stream().allMatch(lease -> lease.is(Stage.ACTIVE) || lease.is(Stage.PARKED))
        ? Effect.Purpose.ROUTINE
        : Effect.Purpose.GRANT;
  }

  /** From its grant until its command ends, the card is neither read nor kept open. */
  static void sendAway(Draft draft, Lease lease) {
    if (lease.role() == Role.PASSTHROUGH) {
      for (PciAddress card : lease.cards()) {
        markAway(draft, draft.card(card), lease.name() + " has it", draft.card(card).answered());
        draft.add(new Effect.Rest(card));
      }
    }
  }

  private static Optional<Lease> passthroughOn(Draft draft, CardState card) {
    return draft.holdersOf(card.address()).stream()
        .filter(lease -> lease.role() == Role.PASSTHROUGH && !lease.stage().hasEnded())
        .findAny();
  }

  static void lose(Draft draft, CardState card, String reason) {
    markAway(draft, card, reason, new CardState.Stamp(card.asked().number(), draft.now));
  }

  private static void markAway(Draft draft, CardState card, String reason, CardState.Stamp stamp) {
    if (!card.isAway()) {
      draft.announce(
          Event.Kind.PASSTHROUGH, card.address(), Optional.empty(), Optional.empty(), reason);
    }
    draft.put(card.failing(reason, stamp, true));
  }

  static void accept(Draft draft, CardState card, Sample sample) {
    Optional<Lease> passthrough = passthroughOn(draft, card);
    if (passthrough.isPresent()) {
      lose(draft, card, passthrough.get().name() + " has it");
      return;
    }
    if (card.failure().isPresent()) {
      draft.announce(
          card.isAway() ? Event.Kind.RETURNED : Event.Kind.RECOVERED,
          card.address(),
          Optional.empty(),
          Optional.empty(),
          "it can be read again");
    }
    draft.put(card.reading(sample, draft.now, Outsiders.report(draft, card, sample)));
    for (Lease lease : draft.holdersOf(card.address())) {
      measure(draft, lease, card.address(), sample);
    }
  }

  static void reject(Draft draft, CardState card, String reason) {
    fail(draft, card, reason, new CardState.Stamp(card.asked().number(), draft.now));
  }

  private static void fail(Draft draft, CardState card, String reason, CardState.Stamp stamp) {
    if (card.failure().isEmpty()) {
      draft.announce(Event.Kind.FAILED, card.address(), Optional.empty(), Optional.empty(), reason);
    }
    draft.put(card.failing(reason, stamp, card.isAway()));
  }

  private static void measure(Draft draft, Lease lease, PciAddress card, Sample sample) {
    Set<ProcessId> members = lease.members().all();
    Share before = lease.share(card);
    Share share =
        before.measuring(
            sample.heldBy(members), !Collections.disjoint(members, sample.unobserved()));
    if (share.baseline().isEmpty() && lease.is(Stage.ACTIVE)) {
      share = share.withBaseline(Proof.baseline(draft, card, sample));
    }
    draft.put(lease.with(card, share));
    long size = lease.terms().needs().orElse(Long.MAX_VALUE);
    if (share.peak().vram() > size && before.peak().vram() <= size) {
      draft.announce(
          Event.Kind.OVERRUN,
          lease,
          List.of(card),
          Optional.of(share.peak().vram()),
          "it holds " + share.peak() + ", and asked for " + Sizes.format(size));
    }
  }
}
