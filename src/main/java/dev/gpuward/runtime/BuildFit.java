package dev.gpuward.runtime;

import dev.gpuward.host.Fact;
import java.util.List;

/**
 * How one build fits a machine.
 *
 * @param reasons everything against it; it fits if there is nothing
 * @param coverage an entry for each GPU
 * @param unchecked what could not be told, and was not held against it
 */
public record BuildFit(
    Build build, List<Reason> reasons, List<Coverage> coverage, List<String> unchecked) {
  /** Whether the build can compute on that GPU. */
  public record Coverage(DetectedGpu gpu, Fact<Boolean> isCovered) {}

  public boolean fits() {
    return reasons.isEmpty();
  }
}
