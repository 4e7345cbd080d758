package dev.gpuward.api;

import java.util.List;
import java.util.Optional;

/**
 * The GPUs of a machine, by PCI address.
 *
 * @param gpus those that were seen
 * @param incomplete why there may be more; while it is present, an empty list does not mean no GPU
 */
public record GpuList(List<Device> gpus, Optional<String> incomplete) {
  /**
   * One physical GPU. What is unknown, or what it does not have, is empty.
   *
   * @param vendor "amd" or "nvidia"
   * @param pci its identity, such as "0000:03:00.0"
   * @param name its product or chip name
   * @param gfx an AMD GPU's target, such as "gfx1100"
   * @param integrated whether it is part of the processor
   * @param vramTotalBytes its own memory
   * @param vramUsedBytes how much of that is in use
   */
  public record Device(
      String vendor,
      Optional<String> pci,
      Optional<String> name,
      Optional<String> gfx,
      Optional<Boolean> integrated,
      Optional<Long> vramTotalBytes,
      Optional<Long> vramUsedBytes) {}
}
