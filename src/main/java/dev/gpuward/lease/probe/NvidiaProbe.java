package dev.gpuward.lease.probe;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.gpuward.gpu.ProcessMemory;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.nvidia.Nvidia;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An NVIDIA card, through whichever link to its driver works here. */
final class NvidiaProbe implements Probe {
  private static final int TRIES = 3;

  /** A way to the driver, for one card. */
  interface Link {
    Nvidia open() throws Undecided;

    /** Absent unless it is cheap. It may be a moment old. */
    Fact<Long> used();

    /** Whether it is cheaper to repeat a routine sample while the used figure stands still. */
    boolean isCostly();

    void rest();

    /** Closes it so that nothing of ours has the card open. */
    default void evict() {
      rest();
    }
  }

  private final Host proc;
  private final Link link;
  private final Card card;
  private final Optional<String> uuid;
  private final boolean trustsPids;
  private Map<Integer, ProcessStat> known = Map.of();
  private Optional<Sample> last = Optional.empty();

  NvidiaProbe(Host proc, Nvidia.Row row, Optional<Integer> drmCard, Link link) {
    this.proc = proc;
    this.link = link;
    this.uuid = row.uuid().ifKnown();
    // In another pid namespace the driver's pids may be the host's, and match nothing or the wrong
    // process.
    this.trustsPids =
        proc.linkName(HostPath.of("/proc/self/ns/pid"))
            .ifKnown()
            .equals(Optional.of("pid:[4026531836]"));
    this.card =
        new Card(
            row.pci(),
            Vendor.NVIDIA,
            row.index().ifKnown().map(index -> "nvidia:" + index).orElse(row.pci().toString()),
            Stream.concat(uuid.stream(), drmCard.map(number -> "card" + number).stream()).toList(),
            row.name().ifKnown().orElse("NVIDIA GPU"),
            false,
            row.memory()
                .total()
                .whyUnknown()
                .map(
                    why ->
                        (row.isSplitByMig() ? "it is split by MIG, and " : "")
                            + "its memory cannot be read ("
                            + why.reason()
                            + ")"),
            trustsPids
                ? Optional.empty()
                : Optional.of(
                    "only its totals are used, as the daemon is outside the host's pid namespace"));
  }

  @Override
  public Card card() {
    return card;
  }

  @Override
  public Sample sample(Effect.Purpose purpose, List<Lease> holders) throws Undecided {
    if (purpose == Effect.Purpose.ROUTINE
        && link.isCostly()
        && holders.stream().noneMatch(lease -> lease.terms().drainPolicy().parks())
        && last.isPresent()
        && usedMemory().ifKnown().equals(last.map(Sample::used))) {
      return last.get();
    }
    last = Optional.empty();
    Nvidia driver = link.open();
    Sample sample =
        Reading.take(
            () -> counters(driver),
            () -> users(driver, holders),
            Reading.ram(proc, card, holders),
            uuid);
    last = Optional.of(sample);
    return sample;
  }

  @Override
  public Fact<Memory> usedMemory() {
    return link.used().map(Memory::ofVram);
  }

  @Override
  public void rest() {
    link.rest();
  }

  @Override
  public void evict() {
    link.evict();
  }

  private Reading.Counters counters(Nvidia driver) throws Undecided {
    Nvidia.Row row = driver.row(card.address()).require();
    return new Reading.Counters(
        Memory.ofVram(row.memory().total().require()),
        Memory.ofVram(row.memory().used().require()),
        row.free().require());
  }

  /** The driver gives only pids, so each must be the same process before and after its list. */
  private Reading.Users users(Nvidia driver, List<Lease> holders) throws Undecided {
    for (int tries = 1; ; tries++) {
      Listing<ProcessMemory> listed =
          trustsPids
              ? driver.processes().filter(process -> process.pci().equals(card.address()))
              : Listing.unknown(
                  UnknownReason.unavailable("its pids cannot be trusted"), "the driver");
      Map<Integer, ProcessStat> before = known;
      known =
          listed.collect(process -> ProcessStat.of(proc, process.pid())).seen().stream()
              .collect(toMap(stat -> stat.id().pid(), stat -> stat, (a, _) -> a));
      Optional<ProcessId> newProcess =
          known.values().stream()
              .map(ProcessStat::id)
              .filter(
                  id ->
                      !before.containsKey(id.pid())
                          || !requireNonNull(before.get(id.pid())).id().equals(id))
              .findAny();
      if (newProcess.isEmpty()) {
        return users(listed, holders);
      }
      if (tries == TRIES) {
        throw Reading.reused(newProcess.get().pid());
      }
    }
  }

  private Reading.Users users(Listing<ProcessMemory> listed, List<Lease> holders) {
    var users = new Reading.Users(proc);
    for (ProcessMemory process : listed.seen()) {
      // One that has exited is not among the known: its memory is unattributed until it is freed.
      ProcessStat stat = known.get(process.pid());
      if (stat != null) {
        process
            .vram()
            .ifKnown()
            .ifPresentOrElse(
                bytes -> users.add(stat, Memory.ofVram(bytes)),
                () -> users.addUnobserved(stat.id()));
      }
    }
    if (listed.whyIncomplete().isPresent()) {
      holders.forEach(lease -> lease.members().all().forEach(users::addUnobserved));
    }
    return users;
  }
}
