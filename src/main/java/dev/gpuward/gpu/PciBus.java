package dev.gpuward.gpu;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Platform;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The devices on the PCI bus. A container or a partial copy may show some only through DRM. */
public final class PciBus {
  private static final HostPath DRM = HostPath.of("/sys/class/drm");

  private final Host host;
  private final boolean underWindows;
  private final Memo<Map<PciAddress, HostPath>> drmCards = new Memo<>(this::readDrmCards);
  private final Memo<Listing<PciDevice>> devices = new Memo<>(this::readDevices);

  PciBus(Host host) {
    this.host = host;
    this.underWindows =
        Collections.disjoint(
            Platform.possible(host), EnumSet.of(Platform.LINUX, Platform.CONTAINER));
  }

  /** Whether Windows drives the GPUs, as it does for WSL too. The bus then shows none of them. */
  public boolean isUnderWindows() {
    return underWindows;
  }

  private Listing<PciDevice> readDevices() {
    if (underWindows) {
      return Listing.of(List.of(), PciDevice.BUS);
    }
    Listing<PciDevice> onBus =
        host.list(PciDevice.BUS, "*")
            .collect(folder -> Fact.of(PciAddress.parse(folder.name()), folder))
            .map(this::device);
    if (!onBus.seen().isEmpty() && onBus.whyIncomplete().isEmpty()) {
      return onBus;
    }
    // Some virtual machines have no PCI bus. But an empty /sys says nothing of the machine.
    Listing<PciDevice> mounted =
        host.list(HostPath.of("/sys/bus"), "*")
            .findAny()
            .orIfAbsent(
                () ->
                    Fact.unknown(
                        UnknownReason.unavailable("/sys is not mounted here, or shows no buses"),
                        PciDevice.BUS))
            .expand(_ -> onBus);
    List<PciDevice> behindCards =
        drmCards.get().entrySet().stream()
            .map(card -> new PciDevice(host, card.getKey(), card.getValue().resolve("device")))
            .toList();
    return unique(onBus.plus(mounted).plus(Listing.of(behindCards, DRM)));
  }

  /** Connectors such as card1-DP-1 are no cards, and a partition's card has no PCI device. */
  private Map<PciAddress, HostPath> readDrmCards() {
    var found = new TreeMap<PciAddress, HostPath>();
    for (HostPath card : host.list(DRM, "card*").filter(card -> number(card).isPresent()).seen()) {
      HostPath device = card.resolve("device");
      PciDevice.uevent(host, device, "PCI_SLOT_NAME")
          .or(() -> host.realPath(device).map(HostPath::name))
          .select(PciAddress::parse)
          .ifKnown()
          .ifPresent(address -> found.putIfAbsent(address, card));
    }
    return found;
  }

  /** N of the device's /dev/dri/cardN. */
  public Fact<Integer> cardNumber(PciAddress address) {
    return Fact.of(Optional.ofNullable(drmCards.get().get(address)), DRM)
        .flatMap(card -> Fact.of(number(card), card));
  }

  private static Optional<Integer> number(HostPath card) {
    return Numbers.natural(card.name().substring("card".length()));
  }

  public PciDevice device(PciAddress address) {
    return new PciDevice(host, address, PciDevice.BUS.resolve(address.toString()));
  }

  /** Each device once, in the order of their addresses. */
  public static Listing<PciDevice> unique(Listing<PciDevice> devices) {
    var addresses = new HashSet<PciAddress>();
    return devices
        .filter(device -> addresses.add(device.address()))
        .sorted(Order.by(PciDevice::address));
  }

  public Listing<PciDevice> devicesOf(Vendor vendor) {
    return devices.get().filter(device -> device.gpuVendor().is(maker -> maker == vendor));
  }
}
