package dev.gpuward.gpu;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Order;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.AmdProcesses;
import dev.gpuward.gpu.amd.Kfd;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.gpu.nvidia.Nvidia;
import dev.gpuward.gpu.nvidia.NvidiaCard;
import dev.gpuward.gpu.nvidia.NvidiaLibrary;
import dev.gpuward.gpu.nvidia.NvidiaSmi;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.os.Nvml;
import dev.gpuward.system.Platform;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Finds the GPUs. The PCI bus, DRM, KFD and nvidia-smi are joined by PCI address, since a container
 * or a partial copy may show a GPU in only one of them.
 */
public final class Inventory {
  private static final HostPath DRM = HostPath.of("/sys/class/drm");

  private final Host host;
  private final boolean underWindows;
  private final Kfd kfd;
  private final Memo<Map<PciAddress, HostPath>> drmCards = new Memo<>(this::readDrmCards);
  private final Memo<Listing<PciDevice>> devices = new Memo<>(this::readDevices);
  private final Memo<Listing<AmdCard>> cards = new Memo<>(this::readCards);
  private final List<String> nvmlPlaces;
  private final Memo<Nvidia> nvidia = new Memo<>(this::connectToNvidia);
  private final Memo<Listing<Adapter>> adapters;

  public Inventory(Host host) {
    this(host, List.of());
  }

  /** For the live machine, where NVML is tried at those places before nvidia-smi. */
  public Inventory(Host host, List<String> nvmlPlaces) {
    this.nvmlPlaces = nvmlPlaces;
    this.host = host;
    this.underWindows =
        Collections.disjoint(
            Platform.possible(host), EnumSet.of(Platform.LINUX, Platform.CONTAINER));
    this.kfd = new Kfd(host);
    this.adapters = new Memo<>(() -> Adapter.query(host));
  }

  /** Whether Windows drives the GPUs, as it does for WSL too. */
  public boolean isUnderWindows() {
    return underWindows;
  }

  public Kfd kfd() {
    return kfd;
  }

  /** Every AMD and NVIDIA GPU, by PCI address. */
  public Listing<Gpu> all() {
    return amd()
        .plus(nvidia())
        .sorted(Order.by(gpu -> gpu.pci().seen().orElse(new PciAddress(0, 0))));
  }

  /** Likewise, less a processor's own graphics. A Strix Halo counts where it is the only GPU. */
  public Listing<Gpu> forCompute() {
    Listing<Gpu> all = all();
    List<Gpu> cards = all.seen().stream().filter(gpu -> !isProcessorGraphics(gpu)).toList();
    // Smaller graphics would stand in for a card that has left the bus.
    return cards.isEmpty()
        ? all.filter(gpu -> gpu.gfx().is(Gfx::isStrixHalo))
        : new Listing<>(cards, all.gap(), all.source());
  }

  private static boolean isProcessorGraphics(Gpu gpu) {
    return gpu.gfx().seen().filter(Gfx::isIntegrated).isPresent();
  }

  public Listing<Gpu> amd() {
    if (underWindows) {
      return adaptersOf(Vendor.AMD);
    }
    // WSL's bus shows no GPU, so an empty one proves nothing until WSL is ruled out.
    boolean mayBeWsl = cards().seen().isEmpty() && Platform.possible(host).contains(Platform.WSL);
    return new Listing<>(
        List.copyOf(cards().seen()),
        cards().gap().or(() -> Platform.of(host).whyUnknown().filter(_ -> mayBeWsl)),
        cards().source());
  }

  /** The AMD GPUs that Linux drives itself. WSL and Windows have none. */
  public Listing<AmdCard> cards() {
    return cards.get();
  }

  /** What Windows lists. Ask only on Windows and WSL. */
  public Listing<Adapter> adapters() {
    return adapters.get();
  }

  public Listing<Gpu> nvidia() {
    Listing<PciDevice> found = devicesOf(Vendor.NVIDIA);
    // WSL and some sandboxes have GPUs that no PCI bus shows.
    if (found.seen().isEmpty() || found.gap().isPresent()) {
      Listing<PciDevice> told =
          underWindows || found.gap().isPresent() || host.list(PciDevice.BUS, "*").seen().isEmpty()
              ? nvidia.get().rows().map(row -> device(row.pci()))
              : found;
      if (underWindows && told.seen().isEmpty()) {
        return adaptersOf(Vendor.NVIDIA);
      }
      found = unique(found.plus(told));
    }
    return found.map(device -> new NvidiaCard(device, cardNumber(device.address()), nvidia));
  }

  /** Who holds GPU memory, by pid. */
  public Listing<ProcessMemory> processes() {
    Listing<ProcessMemory> none = Listing.of(List.of(), "/proc");
    Listing<ProcessMemory> ofAmd =
        underWindows && !amd().seen().isEmpty()
            ? Listing.unknown(Gap.unavailable("Windows does not say who uses an AMD GPU"), "/proc")
            : amd()
                .flatMap(_ -> none)
                .plus(cards().seen().isEmpty() ? none : AmdProcesses.read(host, cards().seen()));
    return ofAmd
        .plus(nvidia().seen().isEmpty() ? none : nvidia.get().processes())
        .sorted(Order.by(ProcessMemory::pci))
        .sorted(Order.by(ProcessMemory::pid));
  }

  /** What CUDA_VISIBLE_DEVICES may call an NVIDIA card. */
  public Fact<String> nvidiaUuid(Gpu card) {
    return card.pci().flatMap(nvidia.get()::row).flatMap(Nvidia.Row::uuid).expected();
  }

  /** An AMD card's places in the runtime's order: one for each partition. */
  public Fact<List<Integer>> runtimeIndices(PciAddress address) {
    Listing<KfdNode> all = kfd.gpuNodes();
    return Fact.derive(
        all.source(),
        () -> {
          List<KfdNode> own =
              cards().find(card -> card.address().equals(address)).need().nodes().need();
          return Fact.known(own.stream().map(all.need()::indexOf).toList(), all.source())
              .filter(indices -> !indices.isEmpty());
        });
  }

  /** Starting NVML wakes every card, while nvidia-smi can be told to leave sleepers alone. */
  private Nvidia connectToNvidia() {
    List<PciDevice> onBus = devicesOf(Vendor.NVIDIA).seen();
    boolean mayStart =
        !nvmlPlaces.isEmpty()
            && host.os() == Os.LINUX
            && onBus.stream().allMatch(PciDevice::isSafeToAsk);
    Optional<Nvidia> library =
        (mayStart ? Nvml.load(nvmlPlaces) : Optional.<Nvml>empty()).map(NvidiaLibrary::readOnce);
    return library
        .filter(answers -> !answers.rows().seen().isEmpty() || NvidiaSmi.program(host).isAbsent())
        .orElseGet(() -> new NvidiaSmi(host, onBus));
  }

  private Listing<Gpu> adaptersOf(Vendor vendor) {
    return adapters().filter(adapter -> adapter.vendor() == vendor).map(adapter -> adapter);
  }

  public Listing<PciDevice> devicesOf(Vendor vendor) {
    return devices.get().filter(device -> device.gpuVendor().is(maker -> maker == vendor));
  }

  private Listing<AmdCard> readCards() {
    Listing<PciDevice> onBus = devicesOf(Vendor.AMD);
    if (underWindows) {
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
    return unique(onBus.plus(Listing.of(List.copyOf(byCard.keySet()), "").map(this::device)))
        .map(
            device ->
                new AmdCard(
                    host,
                    device,
                    cardNumber(device.address()),
                    new Listing<>(
                        byCard.getOrDefault(device.address(), List.of()),
                        nodes.gap(),
                        nodes.source()),
                    kfd));
  }

  private Listing<PciDevice> readDevices() {
    if (underWindows) {
      return Listing.of(List.of(), PciDevice.BUS);
    }
    Listing<PciDevice> onBus =
        host.list(PciDevice.BUS, "*")
            .collect(folder -> Fact.of(PciAddress.parse(folder.name()), folder))
            .map(this::device);
    if (!onBus.seen().isEmpty() && onBus.gap().isEmpty()) {
      return onBus;
    }
    // Some virtual machines have no PCI bus. But an empty /sys says nothing of the machine.
    Listing<PciDevice> mounted =
        host.list(HostPath.of("/sys/bus"), "*")
            .findAny()
            .orIfAbsent(
                () ->
                    Fact.unknown(
                        Gap.unavailable("/sys is not mounted here, or shows no buses"),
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
          .seen()
          .ifPresent(address -> found.putIfAbsent(address, card));
    }
    return found;
  }

  private Fact<Integer> cardNumber(PciAddress address) {
    return Fact.of(Optional.ofNullable(drmCards.get().get(address)), DRM)
        .flatMap(card -> Fact.of(number(card), card));
  }

  private static Optional<Integer> number(HostPath card) {
    return Numbers.natural(card.name().substring("card".length()));
  }

  private PciDevice device(PciAddress address) {
    return new PciDevice(host, address, PciDevice.BUS.resolve(address.toString()));
  }

  private static Listing<PciDevice> unique(Listing<PciDevice> devices) {
    var addresses = new HashSet<PciAddress>();
    return devices
        .filter(device -> addresses.add(device.address()))
        .sorted(Order.by(PciDevice::address));
  }
}
