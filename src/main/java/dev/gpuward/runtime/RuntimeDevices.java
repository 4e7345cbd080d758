package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.Selectable;
import dev.gpuward.host.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A runtime's devices beside the machine's adapters. Neither is ever turned into the other. */
public record RuntimeDevices(Build build, DeviceReply reply, GpuEvidence evidence) {
  /** In the runtime's order. One that is alone at its address also answers to its card's UUID. */
  public List<Device> devices() {
    return reply.devices().map(this::withUuid).seen();
  }

  /** The adapter at the device's address. */
  public Optional<DetectedGpu> adapterOf(Device device) {
    return evidence.adapters().seen().stream().filter(adapter -> isAt(device, adapter)).findAny();
  }

  /** The adapters that no device is known to be. Only an equal address removes one. */
  public Listing<DetectedGpu> otherAdapters() {
    return evidence
        .adapters()
        .filter(
            adapter -> reply.devices().seen().stream().noneMatch(device -> isAt(device, adapter)));
  }

  /** Whether the whole build loaded, and answered. */
  public boolean isSound() {
    return reply.devices().whyIncomplete().isEmpty() && reply.skipped().isEmpty();
  }

  /** A device with the names that a selector may call it. */
  private record Named(Device device, List<String> names) implements Selectable {
    @Override
    public String asChoice() {
      List<String> pins = device.pins().all();
      return device.name() + (pins.isEmpty() ? "" : " (" + String.join(", ", pins) + ")");
    }
  }

  /** The device that a selector names. If there is not just one, that is a {@link Failure}. */
  public Device resolve(String selector) {
    return new GpuSelector(selector)
        .requireOne(devices().stream().map(this::named).toList())
        .device();
  }

  private Named named(Device device) {
    var names = new ArrayList<>(List.of(device.name()));
    names.addAll(device.pins().all());
    // The runtime's own names and ids count, and not the ones that its card would suggest.
    adapterOf(device)
        .ifPresent(
            adapter ->
                adapter.names().stream()
                    .filter(
                        name ->
                            !new GpuSelector(name).isRuntimeName()
                                && !name.matches("(uuid:|GPU-).*"))
                    .forEach(names::add));
    return new Named(device, names);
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
                    isAlone
                        ? adapterOf(device).flatMap(adapter -> adapter.pins().uuid())
                        : Optional.empty());
    return new Device(
        device.index(),
        device.name(),
        device.description(),
        device.type(),
        device.freeBytes(),
        device.totalBytes(),
        new StableGpuIds(device.pins().pci(), uuid));
  }

  private static boolean isAt(Device device, DetectedGpu adapter) {
    return device.pins().pci().isPresent() && device.pins().pci().equals(adapter.pins().pci());
  }
}
