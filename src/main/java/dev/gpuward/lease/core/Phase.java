package dev.gpuward.lease.core;

import java.util.List;

/**
 * A stage, and when its clock last started.
 *
 * @param mark the number of the last sample begun by then. Only a later one can grant or prove.
 */
public record Phase(Stage stage, long since, long mark) {
  /**
   * A number for this phase, which the client repeats, so that an answer to one phase is never
   * taken for an answer to the next.
   */
  public long step() {
    return since * Stage.values().length + List.of(Stage.values()).indexOf(stage);
  }

  Phase keepingTime(Stage other) {
    return new Phase(other, since, mark);
  }
}
