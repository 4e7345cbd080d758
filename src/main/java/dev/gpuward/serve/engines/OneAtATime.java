package dev.gpuward.serve.engines;

import dev.gpuward.base.Durations;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.lease.run.FrontedEngine;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Lets engines take turns where no daemon runs. Nothing is then known of the card's memory, so only
 * one engine is loaded at a time.
 */
public final class OneAtATime {
  private static final long TURN = 10 * Durations.SECOND;

  private final Set<FrontedEngine> line = new LinkedHashSet<>();

  /** Joins the line, and says who is ahead. That engine is unloaded once it has had its turn. */
  synchronized Optional<String> obstacle(FrontedEngine engine, Gate.Need need) {
    line.add(engine);
    FrontedEngine first = line.iterator().next();
    if (first.equals(engine)) {
      return Optional.empty();
    }
    if (need.compareTo(Gate.Need.QUIET) < 0 && first.hasHadItsTurn(TURN)) {
      var _ = first.unload(engine.name() + " is asked for");
    }
    return Optional.of(first.name() + " is loaded, and without a daemon only one engine may be");
  }

  synchronized void leave(FrontedEngine engine) {
    line.remove(engine);
  }
}
