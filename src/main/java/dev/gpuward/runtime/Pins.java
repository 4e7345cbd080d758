package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The names of a GPU that outlast a reboot or a mask: pci:0000:65:00.0 and uuid:GPU-…. */
public record Pins(Optional<PciAddress> pci, Optional<String> uuid) {
  static final Pins NONE = new Pins(Optional.empty(), Optional.empty());

  public Pins {
    // Drivers give zeros where they have nothing to say.
    pci = pci.filter(address -> address.domain() != 0 || address.location() != 0);
    uuid = uuid.filter(id -> !bare(id).matches("0*|x+"));
  }

  public List<String> all() {
    return Stream.concat(
            pci.stream().map(address -> "pci:" + address), uuid.stream().map(id -> "uuid:" + id))
        .toList();
  }

  static boolean isPin(String typed) {
    return typed.strip().matches("(?is)(pci|uuid):.*");
  }

  /** The one item with that pin. It is never "the only GPU" instead. */
  static <T> T resolve(String typed, List<T> items, Function<T, Pins> pins) {
    List<String> valid =
        items.stream().flatMap(item -> pins.apply(item).all().stream()).distinct().toList();
    String choices =
        valid.isEmpty() ? "No GPU here has a pin." : "The pins are " + Text.and(valid) + ".";
    String name = typed.strip().toLowerCase(Locale.ROOT);
    Optional<PciAddress> address =
        name.startsWith("pci:") ? PciAddress.parse(name.substring(4)) : Optional.empty();
    if (address.isEmpty() && !name.matches("uuid:.+")) {
      throw new Failure(typed + " is not a pin, such as pci:0000:65:00.0 or uuid:ID. " + choices);
    }
    Predicate<Pins> fits =
        own ->
            address.isPresent()
                ? own.pci.equals(address)
                : own.uuid.map(Pins::bare).filter(bare(name.substring(5))::equals).isPresent();
    List<T> matches = items.stream().filter(item -> fits.test(pins.apply(item))).toList();
    if (matches.size() != 1) {
      String count = matches.isEmpty() ? "no GPU" : matches.size() + " devices";
      throw new Failure(typed + " matches " + count + ". " + choices);
    }
    return matches.getFirst();
  }

  private static String bare(String uuid) {
    return uuid.toLowerCase(Locale.ROOT).replaceFirst("^gpu-", "").replace("-", "");
  }
}
