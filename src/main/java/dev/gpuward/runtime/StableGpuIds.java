package dev.gpuward.runtime;

import dev.gpuward.gpu.PciAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The names of a GPU that outlast a reboot or a mask: pci:0000:65:00.0 and uuid:GPU-…. */
public record StableGpuIds(Optional<PciAddress> pci, Optional<String> uuid) {
  static final StableGpuIds NONE = new StableGpuIds(Optional.empty(), Optional.empty());

  public StableGpuIds {
    // Drivers give zeros where they have nothing to say.
    pci = pci.filter(address -> address.domain() != 0 || address.location() != 0);
    uuid = uuid.filter(id -> !bare(id).matches("0*|x+"));
  }

  public List<String> all() {
    return Stream.concat(
            pci.stream().map(address -> "pci:" + address), uuid.stream().map(id -> "uuid:" + id))
        .toList();
  }

  private static String bare(String uuid) {
    return uuid.toLowerCase(Locale.ROOT).replaceFirst("^gpu-", "").replace("-", "");
  }
}
