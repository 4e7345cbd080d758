package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.GIB;

/** States of the scheduler that no test can bring about with real processes. */
public final class States {
  private States() {}

  public static State withAnOutsider() {
    var card = new SimulatedCard(0, true);
    var world = new World(DaemonPolicy.DEFAULT, card);
    world.spawn(null).holds(card, GIB);
    return Scenario.of(world).sampled(world.now, card, world.tasks).state();
  }
}
