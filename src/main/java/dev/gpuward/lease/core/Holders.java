package dev.gpuward.lease.core;

import dev.gpuward.system.ProcessId;
import java.util.Optional;

/** Follows a lease's processes, from the start of its command to the exit of the last one. */
final class Holders {
  private Holders() {}

  static void started(Draft draft, Lease lease, Optional<Integer> pid) {
    if (lease.is(Stage.WAITING)
        || lease.role() == Role.HOLD
        || lease.stage().hasEnded()
        || lease.members().main().isPresent()) {
      return;
    }
    Members members = lease.members();
    Optional<ProcessId> main =
        members.alive().stream().filter(member -> pid.equals(Optional.of(member.pid()))).findAny();
    if (main.isPresent()) {
      draft.put(lease.with(new Members(main, members.alive(), members.presumed())));
    } else {
      release(draft, lease, pid.isPresent() ? "its command ended" : "its command was not started");
    }
  }

  static void counted(Draft draft, Lease before, Input.Counted count) {
    if (!before.is(Stage.WAITING) && before.role() != Role.HOLD) {
      update(draft, before, count);
    }
    if (!count.clientLives()) {
      draft.lease(before.id()).ifPresent(lease -> Arrivals.left(draft, lease));
    }
  }

  private static void update(Draft draft, Lease before, Input.Counted count) {
    var members = new Members(before.members().main(), count.alive(), count.presumed());
    Lease lease = draft.put(before.with(members));
    if (!members.alive().containsAll(before.members().alive())) {
      lease.cards().forEach(card -> draft.put(draft.card(card).wanting()));
    }
    boolean isOver =
        members
            .main()
            .map(main -> !members.alive().contains(main))
            .orElse(!count.clientLives() && members.isEmpty());
    if (!lease.stage().hasEnded() && isOver) {
      lease = release(draft, lease, "its command ended");
    } else if (lease.stage().hasEnded() && members.isEmpty() && !before.members().isEmpty()) {
      // Only a sample begun after the last exit can prove anything.
      lease = draft.put(lease.with(draft.begin(lease.stage())));
    }
    Ladder.pay(draft, lease);
  }

  static Lease release(Draft draft, Lease lease, String reason) {
    if (lease.role() == Role.ADOPTED) {
      draft.end(lease, Event.Kind.WRITTEN_OFF, "it is no longer adopted");
      return lease;
    }
    Lease released = draft.put(Ladder.sweep(draft, lease).with(draft.begin(Stage.RELEASING)));
    draft.announce(Event.Kind.RELEASED, released, reason);
    return released;
  }
}
