package dev.gpuward.lease.probe;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.PciDevice;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A card that a virtual machine may take. While it is off its driver, only links in sysfs are read.
 */
final class PassthroughAwareProbe implements Probe {
  static final String VFIO = "vfio-pci";

  private final Host sys;
  private final Card card;
  private final Supplier<Optional<Probe>> finder;
  private Optional<Probe> probe;

  private PassthroughAwareProbe(
      Host sys, Card card, Optional<Probe> probe, Supplier<Optional<Probe>> finder) {
    this.sys = sys;
    this.card = card;
    this.probe = probe;
    this.finder = finder;
  }

  /**
   * Wraps a probe. If the card is passed through at present, {@code finder} makes its probe once it
   * is back.
   */
  static Probe of(Host sys, Probe found, Supplier<Optional<Probe>> finder) {
    Card card = found.card();
    return driver(sys, card.address()).ifKnown().equals(Optional.of(VFIO))
        ? new PassthroughAwareProbe(
            sys,
            new Card(
                card.address(),
                card.vendor(),
                card.address().toString(),
                List.of(),
                card.name(),
                card.isApu(),
                Optional.empty(),
                card.caveat()),
            Optional.empty(),
            finder)
        : new PassthroughAwareProbe(sys, card, Optional.of(found), finder);
  }

  private static Fact<String> driver(Host sys, PciAddress function) {
    return sys.linkName(PciDevice.BUS.resolve(function + "/driver"));
  }

  @Override
  public Card card() {
    return card;
  }

  @Override
  public Optional<String> whyAway(List<Lease> holders) {
    var missing = new ArrayList<String>();
    for (Lease holder : holders) {
      holder
          .terms()
          .drainPolicy()
          .drivers()
          .forEach(
              (function, earlier) -> {
                Fact<String> now = driver(sys, function);
                if (!now.ifKnown().equals(Optional.of(earlier))) {
                  missing.add(
                      function
                          + " is on "
                          + now.ifKnown().orElse(now.isAbsent() ? "no driver" : "an unknown driver")
                          + ", and was on "
                          + earlier);
                }
              });
    }
    if (missing.isEmpty() && driver(sys, card.address()).ifKnown().equals(Optional.of(VFIO))) {
      missing.add(card.address() + " is on " + VFIO);
    }
    if (missing.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(String.join("; ", missing));
  }

  @Override
  public Sample sample(Effect.Purpose purpose, List<Lease> holders) throws Undecided {
    probe = probe.or(finder);
    return probe
        .orElseThrow(() -> new Undecided("its driver has not started it"))
        .sample(purpose, holders);
  }

  @Override
  public Fact<Memory> usedMemory() {
    return probe.map(Probe::usedMemory).orElseGet(() -> Fact.absent(card.label()));
  }

  @Override
  public void rest() {
    probe.ifPresent(Probe::rest);
  }

  @Override
  public void evict() {
    probe.ifPresent(Probe::evict);
  }
}
