package dev.gpuward.lease.core;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Selectable;
import dev.gpuward.gpu.Vendor;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A GPU that the daemon governs.
 *
 * @param label what people call it here, such as card1 or nvidia:0
 * @param aliases its other selectors, such as its UUID
 * @param refusal why it is only listed, and never leased
 * @param caveat what a reader of its figures must know
 */
public record Card(
    PciAddress address,
    Vendor vendor,
    String label,
    List<String> aliases,
    String name,
    boolean isApu,
    Optional<String> refusal,
    Optional<String> caveat)
    implements Selectable {
  @Override
  public List<String> names() {
    return Stream.concat(Stream.of(label, address.toString(), vendor.toString()), aliases.stream())
        .toList();
  }

  @Override
  public String asChoice() {
    return label + " (" + name + ", " + address + ")";
  }
}
