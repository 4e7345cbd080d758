package dev.gpuward.lease.probe;

import static dev.gpuward.base.Sizes.MIB;
import static java.util.stream.Collectors.groupingBy;

import dev.gpuward.base.Durations;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.amd.DrmClient;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.lease.core.Memory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Searches all of /proc for the descriptors of AMD cards. That is slow, so it runs aside, once a
 * second at most, and seldom unless there is new memory to explain. The cards share one search.
 */
final class ClientSearch {
  private static final long SOONEST = Durations.SECOND;
  private static final long LATEST = 30 * Durations.SECOND;
  private static final long NEW_MEMORY = 16 * MIB;

  private final Host proc;
  private final LongSupplier clock;
  private final Map<PciAddress, Memory> unattributedThen = new HashMap<>();
  private CompletableFuture<Boolean> running = CompletableFuture.completedFuture(true);
  private long began = Long.MIN_VALUE / 2;
  private volatile Map<Integer, List<HostPath>> found = Map.of();

  ClientSearch(Host proc, LongSupplier clock) {
    this.proc = proc;
    this.clock = clock;
  }

  /** The fdinfo files of the last search, by pid. */
  Map<Integer, List<HostPath>> found() {
    return found;
  }

  /** Starts a search if one is due. Returns whether it waited for one, which ended in time. */
  boolean keepUp(PciAddress card, Memory unattributed, boolean mayWait) {
    CompletableFuture<Boolean> search = searchIfDue(card, unattributed);
    return mayWait && search.copy().completeOnTimeout(false, SOONEST, TimeUnit.MILLISECONDS).join();
  }

  private synchronized CompletableFuture<Boolean> searchIfDue(
      PciAddress card, Memory unattributed) {
    long age = clock.getAsLong() - began;
    Memory then = unattributedThen.merge(card, unattributed, Memory::min);
    if (running.isDone() && age >= (unattributed.exceeds(then, NEW_MEMORY) ? SOONEST : LATEST)) {
      began += age;
      unattributedThen.put(card, unattributed);
      running =
          CompletableFuture.supplyAsync(
              this::search, Thread.ofPlatform().daemon().name("search")::start);
      return running;
    }
    return running.isDone() ? CompletableFuture.completedFuture(false) : running;
  }

  private boolean search() {
    found = proc.descriptors(DrmClient.NODES).seen().stream().collect(groupingBy(DrmClient::pidOf));
    return true;
  }
}
