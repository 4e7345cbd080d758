package dev.gpuward.gpu.amd;

import dev.gpuward.base.Numbers;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.knowledge.Gfx;
import java.util.Map;
import java.util.Optional;

/** A GPU, or a partition of one, that the compute driver offers. */
public record KfdNode(
    int index, HostPath folder, PciAddress location, Map<String, String> properties) {
  /** Old kernels do not give it. */
  public Fact<Gfx> gfx() {
    return property("gfx_target_version")
        .filter(version -> version > 0)
        .map(version -> Gfx.ofKfd(version.intValue()));
  }

  /** The runtime's name for it, such as GPU-0123456789abcdef; absent where the id is 0. */
  public Fact<String> uuid() {
    return property("unique_id").filter(id -> id != 0).map(id -> "GPU-" + Numbers.toHex(id, 16));
  }

  public Fact<HostPath> renderNode() {
    return property("drm_render_minor")
        .filter(minor -> minor > 0)
        .map(minor -> HostPath.of("/dev/dri/renderD" + minor));
  }

  Fact<Long> property(String key) {
    return Fact.of(Optional.ofNullable(properties.get(key)), folder.resolve("properties"))
        .parse(Numbers::decimal);
  }
}
