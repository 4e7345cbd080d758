package dev.gpuward.lease.core;

/**
 * A stage, and when its clock last started.
 *
 * @param mark the number of the last sample begun by then. Only a later one can grant or prove.
 */
public record Phase(Stage stage, long since, long mark) {
  /** Names it to a client, so that an answer to one step is never taken for the next one's. */
  public long step() {
    return since * Stage.values().length + stage.ordinal();
  }

  Phase keepingTime(Stage other) {
    return new Phase(other, since, mark);
  }
}
