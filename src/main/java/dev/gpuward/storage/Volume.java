package dev.gpuward.storage;

import dev.gpuward.host.Fact;
import dev.gpuward.system.Mount;
import java.util.List;
import java.util.Optional;

/**
 * A mount, and whether hipFile's fastpath can use it.
 *
 * @param dataMode of ext4: ordered, journal, writeback or none
 * @param devices its device, then any other that holds file data
 * @param directIo absent if it was not probed
 */
public record Volume(
    Mount mount,
    Optional<String> dataMode,
    List<Layer> devices,
    Fact<Boolean> directIo,
    FastpathSupport allowance) {
  public Fastpath fastpath() {
    return allowance.fastpath();
  }

  public String device() {
    return devices.getFirst().name();
  }

  public String backing() {
    return devices.getFirst().backing();
  }
}
