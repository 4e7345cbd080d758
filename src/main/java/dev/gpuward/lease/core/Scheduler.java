package dev.gpuward.lease.core;

import java.util.List;

/** Decides who has GPU memory: (state, time, input) to (state, effects). */
public final class Scheduler {
  public record Step(State state, List<Effect> effects) {}

  private Scheduler() {}

  /** The first step of a daemon, from what an earlier one left. */
  public static Step start(Policy policy, List<Card> cards, Restart.Stored stored, long now) {
    return settle(Restart.resume(policy, cards, stored, now));
  }

  public static Step step(State state, long now, Input input) {
    var draft = new Draft(state, now);
    switch (input) {
      case Input.Tick _ -> {}
      case Input.Asked asked ->
          state
              .leaseOf(asked.client().process())
              .ifPresentOrElse(
                  lease -> Arrivals.welcomeBack(draft, lease, asked.running()),
                  () -> Arrivals.admit(draft, asked));
      case Input.Reported report ->
          draft.lease(report.lease()).ifPresent(lease -> Engines.reported(draft, lease, report));
      case Input.Claimed(var processes) -> draft.claimed = processes;
      case Input.Away(var card, var reason) -> Sampling.lose(draft, draft.card(card), reason);
      case Input.Started(var id, var pid) ->
          draft.lease(id).ifPresent(lease -> Holders.started(draft, lease, pid));
      case Input.Counted count ->
          draft.lease(count.lease()).ifPresent(lease -> Holders.counted(draft, lease, count));
      case Input.Left(var id) -> draft.lease(id).ifPresent(lease -> Arrivals.left(draft, lease));
      case Input.Stop(var id, var by) ->
          draft.lease(id).ifPresent(lease -> Ladder.stop(draft, lease, "stopped by " + by));
      case Input.Reclaim(var id) ->
          draft.lease(id).ifPresent(lease -> Ladder.reclaim(draft, lease));
      case Input.Look(var cards) -> cards.forEach(card -> draft.put(draft.card(card).wanting()));
      case Input.Sampled(var card, var sample) -> Sampling.accept(draft, draft.card(card), sample);
      case Input.Unreadable(var card, var reason) ->
          Sampling.reject(draft, draft.card(card), reason);
    }
    return settle(draft);
  }

  /** Releases come before grants, so that one sample can both free a card and give it away. */
  private static Step settle(Draft draft) {
    draft.leases(lease -> lease.role().serves()).forEach(lease -> Engines.advance(draft, lease));
    draft.leases(lease -> lease.role().serves()).forEach(lease -> Parking.advance(draft, lease));
    Parking.evictIfNeeded(draft);
    draft
        .leases(lease -> lease.stopping().isPresent())
        .forEach(lease -> Ladder.advance(draft, lease));
    draft
        .leases(lease -> lease.stage().hasEnded())
        .forEach(lease -> Proof.seek(draft, draft.lease(lease.id()).orElseThrow()));
    Nesting.refuseDeadlocks(draft);
    new Queue(draft).serve();
    Sampling.plan(draft);
    return draft.finish();
  }
}
