package dev.gpuward.lease.core;

import dev.gpuward.base.Durations;
import dev.gpuward.os.Signal;
import dev.gpuward.system.ProcessId;
import java.util.Set;
import java.util.TreeSet;

/** Stops a lease's members: its drain signal and SIGCONT, then SIGKILL once its grace is over. */
final class Ladder {
  private static final long RECLAIM_GRACE = 5 * Durations.SECOND;

  private Ladder() {}

  /** At a person's wish, which no pin or minimum turn resists. */
  static void stop(Draft draft, Lease before, String reason) {
    Lease lease = draft.put(before.with(before.turn().stopped()));
    if (lease.is(Stage.WAITING)) {
      draft.end(lease, Event.Kind.CANCELLED, reason);
    } else if (lease.role() == Role.HOLD) {
      draft.end(lease, Event.Kind.FREED, reason);
    } else if (isServing(lease)) {
      Engines.stop(draft, lease, reason);
    } else if (lease.stopping().isEmpty()
        && !lease.is(Stage.UNLOADING)
        && lease.role() != Role.ADOPTED) {
      draft.announce(Event.Kind.DRAINING, lease, reason);
      signal(draft, lease);
    }
  }

  static void drain(Draft draft, Lease lease, Lease waiter) {
    String reason = "drained for " + waiter.name() + " (" + waiter.terms().priority() + ")";
    if (isServing(lease)) {
      Engines.askToYield(draft, lease, waiter, reason);
    } else if (lease.stage().isParked()) {
      Parking.evict(draft, lease, reason);
    } else if (lease.is(Stage.ACTIVE) || lease.is(Stage.RESUMING)) {
      draft.announce(Event.Kind.DRAINING, lease, reason);
      signal(draft, lease);
    }
  }

  private static boolean isServing(Lease lease) {
    return lease.role().serves() && (lease.is(Stage.ACTIVE) || lease.is(Stage.YIELDING));
  }

  static void signal(Draft draft, Lease lease) {
    draft.put(begin(draft, lease, lease.terms().drainSignal()).with(draft.begin(Stage.DRAINING)));
    draft.add(new Effect.Count());
  }

  /** For the members that outlive their command. */
  static Lease sweep(Draft draft, Lease lease) {
    if (lease.role() == Role.PASSTHROUGH) {
      return lease.with(Stopping.NEVER);
    }
    if (!lease.members().alive().isEmpty()) {
      draft.add(new Effect.Count());
    }
    return lease
        .stopping()
        .map(begun -> lease.with(begun.owing(Signal.TERM)))
        .orElseGet(() -> begin(draft, lease, Signal.TERM));
  }

  static void reclaim(Draft draft, Lease lease) {
    if (lease.is(Stage.STUCK)
        && lease.role() == Role.PASSTHROUGH
        && !lease.members().isCommandAlive()) {
      draft.end(lease, Event.Kind.WRITTEN_OFF, Proof.lack(lease, draft::card));
    } else if (lease.is(Stage.STUCK)) {
      draft.put(lease.with(Stopping.with(Signal.TERM, draft.now + RECLAIM_GRACE, true)));
      draft.add(new Effect.Count());
    }
  }

  private static Lease begin(Draft draft, Lease lease, Signal signal) {
    return (lease.stage().isShedding() ? lease : Proof.markFloors(draft, lease))
        .with(Stopping.with(signal, draft.now + lease.terms().grace(), false));
  }

  /**
   * Sends what is owed to the members just counted. Those born later are spared until the kill, as
   * they may be saving the work.
   */
  static void pay(Draft draft, Lease lease) {
    Stopping stopping = lease.stopping().orElse(null);
    if (stopping == null
        || stopping.killing()
        || stopping.owed().isEmpty()
        || lease.members().alive().isEmpty()) {
      return;
    }
    send(draft, lease, stopping.signalled(), stopping.owed().get());
    // A stopped process acts on nothing else until it is continued.
    send(draft, lease, stopping.signalled(), Signal.CONT);
    draft.put(lease.with(stopping.sentTo(lease.members().alive(), false)));
  }

  static void advance(Draft draft, Lease lease) {
    Stopping stopping = lease.stopping().orElseThrow();
    Set<ProcessId> alive = lease.members().alive();
    if (draft.now < stopping.killAt()
        || (stopping.killing() && stopping.signalled().containsAll(alive))) {
      return;
    }
    send(draft, lease, stopping.killing() ? stopping.signalled() : Set.of(), Signal.KILL);
    Lease killed = draft.put(lease.with(stopping.sentTo(alive, true)));
    if (killed.is(Stage.DRAINING)) {
      Holders.release(
          draft,
          killed,
          "it was killed after its grace of " + Durations.format(lease.terms().grace()));
    }
  }

  private static void send(Draft draft, Lease lease, Set<ProcessId> spared, Signal signal) {
    for (ProcessId member : new TreeSet<>(lease.members().alive())) {
      if (!spared.contains(member)) {
        draft.add(new Effect.Send(lease.id(), member, signal));
      }
    }
  }
}
