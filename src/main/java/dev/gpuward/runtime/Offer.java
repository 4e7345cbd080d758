package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.host.Listing;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A runtime's devices beside the machine's adapters. Neither is ever turned into the other. */
public record Offer(Build build, Reply reply, Evidence evidence) {
  /** In the runtime's order. One that is alone at its address also answers to its card's UUID. */
  public List<Device> devices() {
    return reply.devices().map(this::withUuid).seen();
  }

  /** The adapter at the device's address. */
  public Optional<Sighting> adapterOf(Device device) {
    return evidence.adapters().seen().stream().filter(adapter -> isAt(device, adapter)).findAny();
  }

  /** The adapters that no device is known to be. Only an equal address removes one. */
  public Listing<Sighting> otherAdapters() {
    return evidence
        .adapters()
        .filter(
            adapter -> reply.devices().seen().stream().noneMatch(device -> isAt(device, adapter)));
  }

  /** Whether the whole build loaded, and answered. */
  public boolean isSound() {
    return reply.devices().gap().isEmpty() && reply.skipped().isEmpty();
  }

  /**
   * The device for a name such as HIP1, or for a pin; a {@link Failure} if there is not just one.
   */
  public Device resolve(String selector) {
    List<Device> devices = devices();
    if (Pins.isPin(selector)) {
      return Pins.resolve(selector, devices, Device::pins);
    }
    List<String> valid =
        devices.stream()
            .flatMap(
                device -> Stream.concat(Stream.of(device.name()), device.pins().all().stream()))
            .distinct()
            .toList();
    return devices.stream()
        .filter(device -> device.answersTo(selector))
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    selector
                        + " is neither a device's name nor a pin. "
                        + (valid.isEmpty()
                            ? "The runtime offers no device."
                            : "It takes " + Text.and(valid) + ".")));
  }

  private Device withUuid(Device device) {
    boolean isAlone =
        reply
                .devices()
                .filter(other -> other.pins().pci().equals(device.pins().pci()))
                .seen()
                .size()
            == 1;
    Optional<String> uuid =
        device
            .pins()
            .uuid()
            .or(
                () ->
                    adapterOf(device)
                        .filter(_ -> isAlone)
                        .flatMap(adapter -> adapter.pins().uuid()));
    return new Device(
        device.index(),
        device.name(),
        device.description(),
        device.type(),
        device.freeBytes(),
        device.totalBytes(),
        new Pins(device.pins().pci(), uuid));
  }

  private static boolean isAt(Device device, Sighting adapter) {
    return device.pins().pci().isPresent() && device.pins().pci().equals(adapter.pins().pci());
  }
}
