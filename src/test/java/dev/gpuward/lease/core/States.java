package dev.gpuward.lease.core;

import static dev.gpuward.base.Sizes.GIB;

/** States of the scheduler that no test can bring about with real processes. */
public final class States {
  private States() {}

  public static State withAnOutsider() {
    var card = new Board(0, true);
    var world = new World(Policy.DEFAULT, card);
    world.spawn(null).holds(card, GIB);
    return Outcome.of(world).sampled(world.now, card, world.tasks).state();
  }
}
