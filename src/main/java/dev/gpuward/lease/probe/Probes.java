package dev.gpuward.lease.probe;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Deadline;
import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Order;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.PciDevice;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.nvidia.Nvidia;
import dev.gpuward.gpu.nvidia.NvidiaLibrary;
import dev.gpuward.gpu.nvidia.NvidiaSmi;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.os.Nvml;
import dev.gpuward.os.Self;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds the cards of a backend.
 *
 * @param sys where the cards are read
 * @param proc where processes are read and programs are run
 * @param nvmlPlaces where to look for NVML
 * @param streams whether nvidia-smi, if it comes to that, is also kept streaming
 */
public record Probes(Host sys, Host proc, List<String> nvmlPlaces, boolean streams) {
  private static final long DEADLINE = 30 * Durations.SECOND;

  /** An NVIDIA card that is on the bus, and that its driver does not list. */
  private record Silent(Card card) implements Probe {
    @Override
    public Sample sample(Effect.Purpose purpose, List<Lease> holders) throws Undecided {
      throw new Undecided(card.refusal().orElseThrow());
    }

    @Override
    public Fact<Memory> usedMemory() {
      return Fact.absent(card.label());
    }
  }

  public static List<Probe> simulated(Host proc) {
    return List.of(new DemoProbe(proc, 0), new DemoProbe(proc, 1));
  }

  /** A backend with nothing to lease is an error, and never stands in for another. */
  public Listing<Probe> find(GpuBackend backend) {
    Listing<Probe> found =
        Deadline.within(
                DEADLINE,
                () ->
                    search(backend)
                        .map(
                            probe ->
                                PassthroughAwareProbe.of(
                                    sys, probe, () -> findAgain(backend, probe.card().address()))))
            .orElseThrow(() -> new Failure("the search for GPUs hangs. Run `gpuward doctor`."));
    if (found.seen().stream().anyMatch(probe -> probe.card().refusal().isEmpty())) {
      return found.sorted(Order.by(probe -> probe.card().address()));
    }
    String why =
        Stream.concat(
                found.seen().stream()
                    .map(Probe::card)
                    .map(card -> card.label() + ": " + card.refusal().orElseThrow()),
                found.whyIncomplete().map(UnknownReason::reason).stream())
            .map(reason -> " (" + reason + ")")
            .collect(joining());
    throw new Failure(
        "there is no "
            + (backend == GpuBackend.AUTO ? "" : backend.name() + " ")
            + "GPU to lease"
            + why
            + ". `gpuward doctor` says why; `gpuward daemon --demo` serves simulated ones.");
  }

  private Listing<Probe> search(GpuBackend backend) {
    Listing<Probe> none = Listing.of(List.of(), "/sys");
    return (backend == GpuBackend.NVIDIA ? none : amd())
        .plus(backend == GpuBackend.AMD ? none : nvidia());
  }

  private Optional<Probe> findAgain(GpuBackend backend, PciAddress address) {
    return search(backend)
        .find(probe -> probe.card().address().equals(address) && probe.card().refusal().isEmpty())
        .ifKnown();
  }

  private Listing<Probe> amd() {
    var search = new ClientSearch(proc, Self::now);
    return new Inventory(sys).cards().map(card -> new AmdProbe(sys, proc, card, search));
  }

  private Listing<Probe> nvidia() {
    Optional<Nvml> library = Nvml.load(nvmlPlaces);
    Listing<Nvidia.Row> byLibrary =
        library
            .map(nvml -> NvidiaLibrary.readOnce(nvml).rows())
            .orElse(Listing.of(List.of(), "NVML"));
    boolean hasLibrary = !byLibrary.seen().isEmpty();
    Listing<Nvidia.Row> rows =
        hasLibrary ? byLibrary : new NvidiaSmi(proc, List.of()).rows().plus(byLibrary);
    Map<PciAddress, PciDevice> onBus = new TreeMap<>();
    new Inventory(sys)
        .devicesOf(Vendor.NVIDIA)
        .seen()
        .forEach(device -> onBus.put(device.address(), device));
    var links = new ArrayList<NvmlLink>();
    Listing<Probe> listed =
        rows.map(
            row ->
                new NvidiaProbe(
                    proc,
                    row,
                    Optional.ofNullable(onBus.remove(row.pci()))
                        .flatMap(device -> device.cardNumber().ifKnown()),
                    hasLibrary
                        ? NvmlLink.among(links, library.orElseThrow(), row.pci())
                        : smi(row.pci(), rows.seen().size())));
    String why =
        rows.whyIncomplete()
            .map(UnknownReason::reason)
            .orElse("neither NVML nor nvidia-smi lists it");
    return listed.plus(
        Listing.of(List.copyOf(onBus.keySet()), "/sys")
            .map(
                pci ->
                    new Silent(
                        new Card(
                            pci,
                            Vendor.NVIDIA,
                            pci.toString(),
                            List.of(),
                            "NVIDIA GPU",
                            false,
                            Optional.of(why),
                            Optional.empty()))));
  }

  private SmiLink smi(PciAddress card, int cards) {
    return new SmiLink(
        cards == 1 ? new NvidiaSmi(proc, List.of()) : NvidiaSmi.only(proc, card),
        card,
        streams ? NvidiaSmi.program(proc).ifKnown() : Optional.empty());
  }
}
