package dev.gpuward.machine;

import java.util.Optional;

/**
 * What a site asks of a server.
 *
 * @param gpus how many GPUs it should have
 * @param sinceMillis how long a hang that has passed still counts
 * @param wholeNode whether the hardware is judged for all its users, even from within a container
 */
public record ServerExpectations(
    Optional<Integer> gpus, Optional<Long> sinceMillis, boolean wholeNode) {
  public static final ServerExpectations NONE =
      new ServerExpectations(Optional.empty(), Optional.empty(), false);

  public ServerExpectations ofWholeNode() {
    return new ServerExpectations(gpus, sinceMillis, true);
  }

  /** Its GPUs are there to compute, though the software may be in containers and out of sight. */
  public boolean isServer() {
    return wholeNode || gpus.filter(count -> count > 0).isPresent();
  }
}
