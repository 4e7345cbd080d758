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

  /**
   * Whether the GPUs are known to be there for computing, even if the software is in containers
   * that we cannot see.
   */
  public boolean isServer() {
    return wholeNode || gpus.filter(count -> count > 0).isPresent();
  }
}
