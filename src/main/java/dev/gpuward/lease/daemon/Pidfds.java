package dev.gpuward.lease.daemon;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.os.Pidfd;
import dev.gpuward.os.Poll;
import dev.gpuward.os.Signal;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Handles on the processes of leases: to hear at once of an exit, and to signal the right one. */
final class Pidfds {
  private final Host proc;
  private final Map<ProcessId, Pidfd> watched = new HashMap<>();

  Pidfds(Host proc) {
    this.proc = proc;
  }

  /** Watches exactly the processes of those leases. Returns whether one has already exited. */
  boolean follow(List<Lease> holders) {
    var wanted = new HashSet<ProcessId>();
    for (Lease lease : holders.stream().filter(holder -> !holder.client().isInternal()).toList()) {
      wanted.addAll(lease.members().all());
      if (lease.members().main().isEmpty()
          && lease.members().isEmpty()
          && !lease.stage().hasEnded()) {
        wanted.add(lease.client().process());
      }
    }
    for (ProcessId process : List.copyOf(watched.keySet())) {
      if (!wanted.remove(process)) {
        drop(process);
      }
    }
    boolean missedAnExit = false;
    for (ProcessId process : wanted) {
      try {
        open(process).ifPresent(handle -> watched.put(process, handle));
        missedAnExit |= !watched.containsKey(process) && ProcessStat.isGone(proc, process);
      } catch (IOException _) {
        // We are out of descriptors. The scan that runs every second will still find the exit.
      }
    }
    return missedAnExit;
  }

  void watch(Poll poll, Runnable onExit) {
    watched.forEach(
        (process, handle) ->
            poll.onReadable(
                handle.descriptor(),
                () -> {
                  drop(process);
                  onExit.run();
                }));
  }

  void send(ProcessId member, Signal signal) throws IOException {
    Optional<Pidfd> handle = open(member);
    if (handle.isPresent()) {
      try (Pidfd opened = handle.get()) {
        opened.send(signal);
      }
    }
  }

  /** The start time is checked after the opening, so the handle cannot be a later process's. */
  private Optional<Pidfd> open(ProcessId process) throws IOException {
    Optional<Pidfd> handle = Pidfd.open(process.pid());
    Fact<ProcessStat> now = ProcessStat.of(proc, process.pid());
    if (now.ifKnown().filter(stat -> stat.id().equals(process)).isPresent()) {
      return handle;
    }
    handle.ifPresent(Pidfd::close);
    if (handle.isPresent() && now.whyUnknown().isPresent()) {
      throw new IOException(now.whyUnknown().get().reason());
    }
    return Optional.empty();
  }

  private void drop(ProcessId process) {
    Optional.ofNullable(watched.remove(process)).ifPresent(Pidfd::close);
  }
}
