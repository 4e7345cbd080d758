package dev.gpuward.doctor.vulkan;

import dev.gpuward.doctor.Rule;
import java.util.List;

/** The rules of this package, in rank order. */
public final class VulkanRules {
  private VulkanRules() {}

  public static List<Rule> all() {
    return List.of(new VulkanDriverBroken(), new VulkanNoGpuDriver());
  }
}
