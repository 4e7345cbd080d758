package dev.gpuward.lease.core;

import java.util.List;

/** Decides who has GPU memory: (state, time, input) to (state, effects). */
public final class Scheduler {
  public record Step(State state, List<Effect> effects) {}

  private Scheduler() {}

  /** The first step of a daemon, from what an earlier one left. */
  public static Step start(DaemonPolicy policy, List<Card> cards, Restart.Stored stored, long now) {
    return settle(Restart.resume(policy, cards, stored, now));
  }

  public static Step step(State state, long now, Input input) {
    var builder = new StateBuilder(state, now);
    switch (input) {
      case Input.Tick _ -> {}
      case Input.Asked asked ->
          state
              .leaseOf(asked.client().process())
              .ifPresentOrElse(
                  lease -> ClientEvents.reattach(builder, lease, asked.running()),
                  () -> ClientEvents.admit(builder, asked));
      case Input.Reported report ->
          builder
              .lease(report.lease())
              .ifPresent(lease -> EngineDrain.reported(builder, lease, report));
      case Input.Claimed(var processes) -> builder.claimed = processes;
      case Input.Away(var card, var reason) -> Sampling.lose(builder, builder.card(card), reason);
      case Input.Started(var id, var pid) ->
          builder.lease(id).ifPresent(lease -> Holders.started(builder, lease, pid));
      case Input.Counted count ->
          builder.lease(count.lease()).ifPresent(lease -> Holders.counted(builder, lease, count));
      case Input.Left(var id) ->
          builder.lease(id).ifPresent(lease -> ClientEvents.left(builder, lease));
      case Input.Stop(var id, var by) ->
          builder
              .lease(id)
              .ifPresent(lease -> StopSequence.stop(builder, lease, "stopped by " + by));
      case Input.Reclaim(var id) ->
          builder.lease(id).ifPresent(lease -> StopSequence.reclaim(builder, lease));
      case Input.Look(var cards) ->
          cards.forEach(card -> builder.put(builder.card(card).wanting()));
      case Input.Sampled(var card, var sample) ->
          Sampling.accept(builder, builder.card(card), sample);
      case Input.Unreadable(var card, var reason) ->
          Sampling.reject(builder, builder.card(card), reason);
    }
    return settle(builder);
  }

  /** Releases come before grants, so that one sample can both free a card and give it away. */
  private static Step settle(StateBuilder builder) {
    builder
        .leases(lease -> lease.role().serves())
        .forEach(lease -> EngineDrain.advance(builder, lease));
    builder
        .leases(lease -> lease.role().serves())
        .forEach(lease -> Parking.advance(builder, lease));
    Parking.evictIfNeeded(builder);
    builder
        .leases(lease -> lease.stopping().isPresent())
        .forEach(lease -> StopSequence.advance(builder, lease));
    builder
        .leases(lease -> lease.stage().hasEnded())
        .forEach(lease -> ReleaseCheck.seek(builder, builder.lease(lease.id()).orElseThrow()));
    Nesting.refuseDeadlocks(builder);
    new GrantPass(builder).serve();
    Sampling.plan(builder);
    return builder.finish();
  }
}
