package dev.gpuward.lease.engine;

import dev.gpuward.lease.core.EngineReport;
import java.io.IOException;
import java.util.Optional;

/** One kind of engine's API. A reply of the wrong shape is a {@link Failure}. */
public interface EngineAdapter {
  boolean isReady() throws IOException;

  /** Idle, busy or silent. */
  EngineReport load() throws IOException;

  /** The same, asked every second for as long as it runs. */
  default EngineReport routineLoad() throws IOException {
    return load();
  }

  /** Asked again and again during a drain. */
  default boolean isAtBoundary() throws IOException {
    return load() != EngineReport.BUSY;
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

  static EngineReport busyIf(boolean isBusy) {
    return isBusy ? EngineReport.BUSY : EngineReport.IDLE;
  }
}
