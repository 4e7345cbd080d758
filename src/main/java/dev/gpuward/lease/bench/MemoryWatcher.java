package dev.gpuward.lease.bench;

import dev.gpuward.base.Durations;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.probe.Reading;
import java.time.Instant;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** Watches a card's used figure, and the machine's RAM, apart from the daemon. */
final class MemoryWatcher implements AutoCloseable {
  private static final int POLLS_PER_RAM_READING = 50;

  private final Probe probe;
  private final Host proc;
  private final NavigableMap<Instant, Memory> changes = new ConcurrentSkipListMap<>();
  private final LongSummaryStatistics available = new LongSummaryStatistics();
  private final Optional<Long> availableAtFirst;
  private final Thread thread;

  MemoryWatcher(Probe probe, Host proc) {
    this.probe = probe;
    this.proc = proc;
    this.availableAtFirst = Reading.ram(proc).available();
    this.thread = Thread.ofPlatform().daemon().start(this::watch);
  }

  private void watch() {
    for (int poll = 0; !Thread.interrupted(); poll++, Durations.pause(1)) {
      probe
          .usedMemory()
          .ifKnown()
          .filter(used -> !usedAt(Instant.MAX).equals(Optional.of(used)))
          .ifPresent(used -> changes.put(Instant.now(), used));
      if (poll % POLLS_PER_RAM_READING == 0) {
        Reading.ram(proc).available().ifPresent(this::note);
      }
    }
  }

  private synchronized void note(long bytes) {
    available.accept(bytes);
  }

  Optional<Memory> usedAt(Instant moment) {
    return Optional.ofNullable(changes.floorEntry(moment)).map(Map.Entry::getValue);
  }

  /**
   * When the used memory last fell between those times, or the start if it never fell. Empty if the
   * card cannot be watched.
   */
  Optional<Instant> freedBetween(Instant from, Instant to) {
    Instant last = from;
    for (var change : changes.subMap(from, true, to, true).entrySet()) {
      if (Optional.ofNullable(changes.lowerEntry(change.getKey()))
          .filter(before -> before.getValue().exceeds(change.getValue(), 0))
          .isPresent()) {
        last = change.getKey();
      }
    }
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(last);
  }

  synchronized Optional<Long> largestRamDrop() {
    if (available.getCount() > 0) {
      return availableAtFirst.map(first -> Math.max(0, first - available.getMin()));
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
