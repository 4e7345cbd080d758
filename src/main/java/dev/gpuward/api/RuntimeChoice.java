package dev.gpuward.api;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The build that fits a machine, and all that was weighed.
 *
 * @param chosen empty if none fits
 * @param candidates every build, the most preferred first
 * @param leavesGpuIdle whether the CPU was taken, unasked, although a GPU is or may be there
 */
public record RuntimeChoice(
    Optional<Candidate> chosen, List<Candidate> candidates, boolean leavesGpuIdle) {
  /**
   * One native build.
   *
   * @param id its name, from its manifest or its folder
   * @param backend "cpu", "cuda", "rocm" or "vulkan"
   * @param folder where it lies
   * @param reasonsAgainst empty if it fits
   * @param unchecked what could not be found out about it
   */
  public record Candidate(
      String id,
      String backend,
      Path folder,
      List<String> reasonsAgainst,
      List<String> unchecked) {}
}
