package dev.gpuward.runtime;

import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import java.util.Optional;

/**
 * An adapter that was seen, or a target that the user vouches for. It has no ordinal: only a
 * runtime gives those.
 *
 * @param vendor empty for a maker other than AMD and NVIDIA
 * @param target its source is its origin; absent unless the GPU is AMD's
 */
public record Sighting(String label, Optional<Vendor> vendor, Pins pins, Fact<GpuTarget> target) {
  Sighting withTarget(Fact<GpuTarget> other) {
    return new Sighting(label, vendor, pins, other);
  }

  boolean suits(Backend backend) {
    return switch (backend) {
      case CUDA -> vendor.equals(Optional.of(Vendor.NVIDIA));
      case ROCM -> vendor.equals(Optional.of(Vendor.AMD));
      case VULKAN -> true;
      case CPU -> false;
    };
  }

  /** For example "Instinct MI300X at 0000:03:00.0". */
  @Override
  public String toString() {
    return label + pins.pci().map(address -> " at " + address).orElse("");
  }
}
