package dev.gpuward.lease.engine;

import dev.gpuward.lease.core.Report;
import java.io.IOException;
import java.util.Optional;

/** One kind of engine's API. A reply of the wrong shape is a {@link Failure}. */
public interface Adapter {
  boolean isReady() throws IOException;

  /** Idle, busy or silent. */
  Report load() throws IOException;

  /** The same, asked every second for as long as it runs. */
  default Report routineLoad() throws IOException {
    return load();
  }

  /** Asked again and again during a drain. */
  default boolean isAtBoundary() throws IOException {
    return load() != Report.BUSY;
  }

  /** Whether {@link #isAtBoundary} waits for requests even when {@link #load} cannot see them. */
  default boolean waitsForRequests() {
    return false;
  }

  /** Whether it has a model on the card; empty if it cannot say. */
  default Optional<Boolean> isLoaded() throws IOException {
    return Optional.empty();
  }

  /** Before it is signalled. */
  default void unload() throws IOException {}

  /** Its return proves nothing. */
  default void park() throws IOException {
    unload();
  }

  /** Most load again by themselves on the next request. */
  default void resume() throws IOException {}

  static Report busyIf(boolean isBusy) {
    return isBusy ? Report.BUSY : Report.IDLE;
  }
}
