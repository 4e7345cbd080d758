package dev.gpuward.lease.core;

import dev.gpuward.base.Durations;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** The first steps of an engine's drain: the wait for its boundary, and then its park or unload. */
final class Engines {
  private static final long LIMIT_FOR_HOLD = 30 * Durations.SECOND;
  private static final long LIMIT_FOR_HIGHER = 5 * Durations.MINUTE;
  private static final long UNLOAD_TIME = 10 * Durations.SECOND;

  private Engines() {}

  /** Begins the drain, or lets one more waiter set its limit. */
  static void askToYield(Draft draft, Lease lease, Lease waiter, String reason) {
    Priority priority = waiter.terms().priority();
    long limit =
        priority == Priority.HOLD
            ? LIMIT_FOR_HOLD
            : priority.outranks(lease.terms().priority()) ? LIMIT_FOR_HIGHER : Conduct.NO_LIMIT;
    askToYield(draft, lease, waiter.id(), limit, reason);
  }

  static void stop(Draft draft, Lease lease, String reason) {
    askToYield(draft, lease, Turn.NO_WAITER, LIMIT_FOR_HOLD, reason);
  }

  /** For an engine that took memory without a grant. */
  static void yieldIfInTheWay(Draft draft, Lease lease) {
    boolean fits =
        lease.cards().stream()
            .allMatch(
                card ->
                    draft
                        .card(card)
                        .latest()
                        .map(sample -> Room.hasPlaceFor(draft, lease, card, sample))
                        .orElse(true));
    if (!fits && !lease.terms().pinned()) {
      askToYield(
          draft, lease, Turn.NO_WAITER, LIMIT_FOR_HIGHER, "it took memory that it has no room for");
    }
  }

  private static void askToYield(Draft draft, Lease lease, long waiter, long limit, String reason) {
    var limits = new HashMap<>(lease.turn().limits());
    limits.merge(waiter, draft.now + lease.terms().conduct().drainMax().orElse(limit), Long::min);
    Lease asked = draft.put(lease.with(lease.turn().with(limits)));
    if (lease.is(Stage.ACTIVE)) {
      draft.announce(
          Event.Kind.DRAINING, draft.put(asked.with(draft.begin(Stage.YIELDING))), reason);
    }
  }

  static void reported(Draft draft, Lease lease, Input.Reported input) {
    if (!lease.role().serves() || lease.is(Stage.WAITING)) {
      return;
    }
    switch (input.report()) {
      case LOADING, IDLE, BUSY, SILENT, UNRESPONSIVE -> {
        if (!lease.stage().isParked()) {
          feel(draft, lease, input.report());
        } else if (input.report() == Report.BUSY && !isLate(input, lease)) {
          Parking.wake(draft, lease);
        }
      }
      case DONE, FAILED -> {
        // An answer to a step that is over says nothing of this one.
        if (input.step() == lease.phase().step()) {
          stepAnswered(draft, lease, input.report() == Report.DONE);
        }
      }
      case WANTED -> Parking.recall(draft, lease);
      case UNWANTED -> Parking.withdraw(draft, lease, "it is no longer asked for");
      case UNLOADED -> {
        if (lease.role() == Role.ADOPTED
            && !isLate(input, lease)
            && (lease.is(Stage.ACTIVE) || lease.is(Stage.YIELDING))) {
          Parking.replied(draft, Proof.markFloors(draft, lease));
        }
      }
    }
  }

  /** The lease may move on while a report is on its way. One that names no step is of this one. */
  private static boolean isLate(Input.Reported input, Lease lease) {
    return input.step() != 0 && input.step() != lease.phase().step();
  }

  private static void feel(Draft draft, Lease before, Report mood) {
    Lease lease = draft.put(before.with(before.turn().feeling(mood, draft.now, draft.policy)));
    if (before.turn().mood() == Report.LOADING && mood != Report.LOADING) {
      draft.announce(
          Event.Kind.READY,
          lease,
          "after " + Durations.format(draft.now - lease.turn().grantedAt()));
    }
  }

  private static void stepAnswered(Draft draft, Lease lease, boolean isDone) {
    switch (lease.stage()) {
      case YIELDING -> giveWay(draft, lease, isDone);
      case UNLOADING -> Ladder.signal(draft, lease);
      case PARKING, RESUMING -> Parking.answered(draft, lease, isDone);
      default -> {}
    }
  }

  static void advance(Draft draft, Lease lease) {
    if (lease.is(Stage.UNLOADING)
        && (isOrphaned(lease) || draft.now - lease.phase().since() >= UNLOAD_TIME)) {
      Ladder.signal(draft, lease);
    } else if (lease.is(Stage.YIELDING)) {
      var limits = new HashMap<>(lease.turn().limits());
      limits
          .keySet()
          .removeIf(
              id ->
                  id != Turn.NO_WAITER
                      && draft.lease(id).filter(waiter -> waiter.stage().isQueued()).isEmpty());
      Lease asked = draft.put(lease.with(lease.turn().with(limits)));
      if (limits.isEmpty()) {
        draft.announce(
            Event.Kind.DRAIN_CANCELLED,
            draft.put(asked.with(draft.begin(Stage.ACTIVE))),
            "nobody waits for it any more");
      } else if (draft.now >= limit(asked)) {
        giveWay(draft, asked, false);
      }
    }
  }

  /** Even an equal does not wait for ever on an engine that cannot answer. */
  static long limit(Lease lease) {
    Turn turn = lease.turn();
    long limit =
        turn.limits().values().stream().min(Comparator.naturalOrder()).orElse(Conduct.NO_LIMIT);
    boolean isMute = turn.mood() == Report.UNRESPONSIVE || isOrphaned(lease);
    return isMute && lease.terms().conduct().drainMax().isEmpty()
        ? Math.min(limit, Math.max(turn.moodSince(), lease.phase().since()) + LIMIT_FOR_HIGHER)
        : limit;
  }

  private static void giveWay(Draft draft, Lease before, boolean isBetweenRequests) {
    Lease lease = Proof.markFloors(draft, before.with(before.turn().with(Map.of())));
    draft.announce(
        Event.Kind.YIELDED,
        lease,
        isBetweenRequests ? "it is between requests" : "its time to finish has run out");
    // To put a busy engine to sleep can crash it.
    boolean mayPark =
        lease.terms().conduct().parks() && isBetweenRequests && !lease.turn().mustStop();
    if (lease.role() == Role.ADOPTED || (mayPark && Parking.admits(draft, lease))) {
      Parking.begin(draft, lease);
    } else {
      draft.put(lease.with(draft.begin(Stage.UNLOADING)));
    }
  }

  static boolean isOrphaned(Lease lease) {
    return lease.client().link() == Client.Link.LOST;
  }
}
