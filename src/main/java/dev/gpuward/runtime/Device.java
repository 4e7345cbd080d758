package dev.gpuward.runtime;

import java.util.Optional;

/**
 * A device as a runtime lists it.
 *
 * @param index its place in the runtime's list
 * @param name in the runtime's own spelling, such as ROCm0
 * @param type cpu, gpu, igpu, accelerator, meta or unknown
 */
public record Device(
    int index,
    String name,
    String description,
    String type,
    Optional<Long> freeBytes,
    Optional<Long> totalBytes,
    StableGpuIds pins) {

  public boolean isGpu() {
    return type.equals("gpu") || type.equals("igpu");
  }
}
