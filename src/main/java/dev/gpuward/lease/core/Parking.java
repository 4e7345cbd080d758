package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.GIB;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Order;
import dev.gpuward.base.Sizes;
import dev.gpuward.gpu.PciAddress;
import java.util.Collections;
import java.util.Optional;

/** An engine moves its weights to RAM and lives on: admission, the proof, eviction and resuming. */
final class Parking {
  /** What parked engines may leave on a card that another has whole, in all. */
  static final long RESIDUAL = 2 * GIB;

  private static final long RAM_FLOOR = 6 * GIB;
  private static final long CALL_TIME = 2 * Durations.MINUTE;
  private static final long LONGEST_PARK = 30 * Durations.MINUTE;
  private static final long CALM = 10 * Durations.SECOND;

  private Parking() {}

  static boolean admits(Draft draft, Lease lease) {
    long wanted =
        draft.leases(other -> other.is(Stage.PARKING) && other.role() == Role.ENGINE).stream()
                .mapToLong(Parking::cost)
                .sum()
            + cost(lease);
    Optional<Long> available = ram(draft, lease).available();
    if (available.filter(bytes -> bytes - wanted > RAM_FLOOR).isPresent()) {
      return true;
    }
    draft.announce(
        Event.Kind.PARK_REFUSED,
        lease,
        available
            .map(
                bytes ->
                    "parking takes "
                        + Sizes.format(wanted)
                        + " of the "
                        + Sizes.format(bytes)
                        + " of RAM available, and must leave "
                        + Sizes.format(RAM_FLOOR))
            .orElse("the available RAM is unknown"));
    return false;
  }

  private static long cost(Lease lease) {
    return lease
        .park()
        .cost()
        .orElseGet(
            () -> lease.shares().values().stream().mapToLong(share -> share.peak().vram()).sum());
  }

  private static Sample.Ram ram(Draft draft, Lease lease) {
    return lease.cards().stream()
        .flatMap(card -> draft.card(card).latest().stream())
        .map(Sample::ram)
        .findFirst()
        .orElse(Sample.Ram.UNKNOWN);
  }

  static void begin(Draft draft, Lease lease) {
    draft.put(
        lease
            .with(
                new Park(
                    lease.park().cost(), ram(draft, lease).available(), false, Optional.empty()))
            .with(draft.begin(Stage.PARKING)));
  }

  static void answered(Draft draft, Lease lease, boolean isDone) {
    if (!isDone) {
      giveUp(draft, lease, "its call failed");
    } else if (lease.is(Stage.RESUMING)) {
      draft.announce(
          Event.Kind.RESUMED,
          draft.put(lease.with(draft.begin(Stage.ACTIVE))),
          "it is ready again");
    } else if (!lease.park().hasReplied()) {
      replied(draft, lease);
    }
  }

  /** The reply proves nothing, but the time and the samples that count begin with it. */
  static void replied(Draft draft, Lease lease) {
    draft.announce(Event.Kind.UNLOADED, lease, "it says that it has given its memory back");
    draft.put(
        lease
            .with(new Park(lease.park().cost(), lease.park().ramBefore(), true, Optional.empty()))
            .with(draft.begin(Stage.PARKING)));
  }

  static void advance(Draft draft, Lease lease) {
    long waited = draft.now - lease.phase().since();
    if (lease.stage().isParked() && residual(lease) > RESIDUAL) {
      wake(draft, lease);
    } else if (lease.is(Stage.PARKING) && lease.park().hasReplied()) {
      if (residual(lease) <= RESIDUAL && Proof.showsMemoryBack(draft, lease)) {
        settle(draft, lease);
      } else if (waited >= draft.policy.releaseTimeout()) {
        giveUp(
            draft,
            lease,
            "its memory was not back " + Durations.format(waited) + " after its reply");
      }
    } else if ((lease.is(Stage.PARKING) || lease.is(Stage.RESUMING))
        && (waited >= CALL_TIME || Engines.isOrphaned(lease))) {
      giveUp(draft, lease, "it did not answer");
    } else if (lease.is(Stage.PARKED)) {
      resumeIfCalm(draft, lease);
    }
  }

  private static long residual(Lease lease) {
    return lease.shares().values().stream()
        .mapToLong(share -> share.measured().most())
        .max()
        .orElse(0);
  }

  private static void settle(Draft draft, Lease lease) {
    if (lease.role() == Role.ADOPTED) {
      draft.end(
          lease,
          Event.Kind.FREED,
          "unloaded: the driver showed it free after "
              + Durations.format(draft.now - lease.phase().since()));
      return;
    }
    Optional<Long> cost =
        lease
            .park()
            .ramBefore()
            .flatMap(
                before -> ram(draft, lease).available().map(after -> Math.max(0, before - after)));
    Lease parked = lease.with(Park.after(cost)).with(draft.begin(Stage.PARKED));
    for (PciAddress card : lease.cards()) {
      parked = parked.with(card, lease.share(card).withFloor(Optional.empty()));
    }
    draft.announce(
        Event.Kind.PARKED,
        draft.put(parked),
        lease.cards(),
        Optional.of(residual(lease)),
        "the driver showed its memory free");
  }

  private static void giveUp(Draft draft, Lease lease, String why) {
    if (lease.role() == Role.ADOPTED) {
      draft.end(lease, Event.Kind.WRITTEN_OFF, "it did not unload: " + why);
    } else {
      draft.announce(
          Event.Kind.DRAINING,
          lease,
          (lease.is(Stage.PARKING) ? "it did not park: " : "it did not resume: ") + why);
      Ladder.signal(draft, lease);
    }
  }

  /** One at a time, the longest parked first, since one may be enough. */
  static void evictIfNeeded(Draft draft) {
    Optional<Lease> oldest =
        draft.leases(lease -> lease.is(Stage.PARKED)).stream()
            .min(Order.by(lease -> lease.phase().since()));
    if (oldest.isEmpty()
        || !draft
            .leases(
                lease ->
                    lease.role() == Role.ENGINE
                        && (lease.is(Stage.DRAINING) || lease.is(Stage.RELEASING)))
            .isEmpty()) {
      return;
    }
    Sample.Ram ram = ram(draft, oldest.get());
    if (draft.now - oldest.get().phase().since() >= LONGEST_PARK) {
      evict(draft, oldest.get(), "it has been parked for " + Durations.format(LONGEST_PARK));
    } else if (ram.isUnderPressure()
        || ram.available().filter(bytes -> bytes < RAM_FLOOR).isPresent()) {
      evict(draft, oldest.get(), "the machine is short of RAM");
    }
  }

  static void evict(Draft draft, Lease lease, String reason) {
    draft.announce(Event.Kind.EVICTED, lease, reason);
    Ladder.signal(draft, lease);
  }

  /** It was asked for through its own port. */
  static void wake(Draft draft, Lease lease) {
    Turn turn =
        Turn.granted(lease.role(), draft.now, draft.policy)
            .feeling(Report.BUSY, draft.now, draft.policy);
    Lease awake = draft.put(lease.with(turn).with(draft.begin(Stage.ACTIVE)));
    draft.announce(Event.Kind.UNPARKED, awake, "it woke by itself");
    Engines.yieldIfInTheWay(draft, awake);
  }

  static void recall(Draft draft, Lease lease) {
    if (lease.is(Stage.PARKED)) {
      draft.announce(
          Event.Kind.WAITING,
          draft.put(lease.with(Park.after(lease.park().cost())).with(draft.begin(Stage.RECALLED))),
          "asked to resume");
    }
  }

  static void withdraw(Draft draft, Lease lease, String reason) {
    if (lease.is(Stage.RECALLED)) {
      draft.announce(
          Event.Kind.RESUME_CANCELLED, draft.put(lease.with(draft.begin(Stage.PARKED))), reason);
    }
  }

  private static void resumeIfCalm(Draft draft, Lease lease) {
    boolean isCalm =
        !Engines.isOrphaned(lease)
            && draft
                .leases(
                    other ->
                        other.stage().isQueued()
                            && !Collections.disjoint(other.cards(), lease.cards()))
                .isEmpty()
            && lease.cards().stream()
                .allMatch(
                    card ->
                        draft
                            .card(card)
                            .sampleAfter(0, draft.now)
                            .filter(sample -> Room.hasPlaceFor(draft, lease, card, sample))
                            .isPresent());
    Optional<Long> since =
        isCalm ? Optional.of(lease.park().roomSince().orElse(draft.now)) : Optional.empty();
    if (since.filter(moment -> draft.now - moment >= CALM).isPresent()) {
      recall(draft, lease);
    } else if (!since.equals(lease.park().roomSince())) {
      draft.put(lease.with(new Park(lease.park().cost(), Optional.empty(), false, since)));
    }
  }
}
