package dev.gpuward.runtime;

import dev.gpuward.gpu.Selectable;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An adapter that was seen, or a target that the user vouches for. It has no ordinal: only a
 * runtime gives those.
 *
 * @param vendor empty for a maker other than AMD and NVIDIA
 * @param otherNames what a selector may call it, beside its pins
 * @param target its source is its origin; absent unless the GPU is AMD's
 */
public record DetectedGpu(
    String label,
    Optional<Vendor> vendor,
    StableGpuIds pins,
    List<String> otherNames,
    Fact<GpuTarget> target)
    implements Selectable {
  @Override
  public List<String> names() {
    return Stream.of(pins.all(), vendor.map(String::valueOf).stream().toList(), otherNames)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public String asChoice() {
    return pins.all().stream().findFirst().map(pin -> pin + " (" + label + ")").orElse(label);
  }

  DetectedGpu withTarget(Fact<GpuTarget> other) {
    return new DetectedGpu(label, vendor, pins, otherNames, other);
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
