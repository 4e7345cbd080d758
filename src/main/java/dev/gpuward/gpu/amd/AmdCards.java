package dev.gpuward.gpu.amd;

import dev.gpuward.base.Memo;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.PciBus;
import dev.gpuward.gpu.PciDevice;
import dev.gpuward.gpu.ProcessMemory;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the AMD cards that Linux drives, by joining the PCI bus and KFD by address. */
public final class AmdCards {
  private final Host host;
  private final PciBus bus;
  private final Kfd kfd;
  private final Memo<Listing<AmdCard>> cards = new Memo<>(this::read);

  public AmdCards(Host host, PciBus bus) {
    this.host = host;
    this.bus = bus;
    this.kfd = new Kfd(host);
  }

  public Kfd kfd() {
    return kfd;
  }

  public Listing<AmdCard> all() {
    return cards.get();
  }

  /** Who holds memory on them. */
  public Listing<ProcessMemory> processes() {
    return all().seen().isEmpty()
        ? Listing.of(List.of(), "/proc")
        : AmdProcesses.read(host, all().seen());
  }

  private Listing<AmdCard> read() {
    Listing<PciDevice> onBus = bus.devicesOf(Vendor.AMD);
    if (bus.isUnderWindows()) {
      return Listing.of(List.of(), onBus.source());
    }
    Set<PciAddress> addresses =
        onBus.seen().stream().map(PciDevice::address).collect(Collectors.toSet());
    Listing<KfdNode> nodes = kfd.gpuNodes();
    // A partition's index stands where the PCI function would.
    Map<PciAddress, List<KfdNode>> byCard =
        nodes.seen().stream()
            .collect(
                Collectors.groupingBy(
                    node ->
                        addresses.contains(node.location())
                            ? node.location()
                            : node.location().firstFunction()));
    return PciBus.unique(onBus.plus(Listing.of(List.copyOf(byCard.keySet()), "").map(bus::device)))
        .map(
            device ->
                new AmdCard(
                    host,
                    device,
                    bus.cardNumber(device.address()),
                    new Listing<>(
                        byCard.getOrDefault(device.address(), List.of()),
                        nodes.whyIncomplete(),
                        nodes.source()),
                    kfd));
  }
}
