package dev.gpuward.lane.platform;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Products that share a target, and so are told apart by PCI device id. */
public enum Part {
  MI300A("gfx942", 0x74a0),
  MI300X("gfx942", 0x74a1, 0x74b5),
  MI308X("gfx942", 0x74a2),
  MI325X("gfx942", 0x74a5, 0x74b9),
  MI350X("gfx950", 0x75a0),
  MI355X("gfx950", 0x75a3),
  MI350P("gfx950", 0x75a8);

  private final String target;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Integer> deviceIds;

  Part(String target, Integer... deviceIds) {
    this.target = target;
    this.deviceIds = List.of(deviceIds);
  }

  static Optional<Part> ofDevice(int id) {
    return Stream.of(values()).filter(part -> part.deviceIds.contains(id)).findAny();
  }

  static Optional<Part> named(String name) {
    return Stream.of(values()).filter(part -> part.name().equalsIgnoreCase(name.strip())).findAny();
  }

  String target() {
    return target;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
