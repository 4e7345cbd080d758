package dev.gpuward.lease.daemon;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.system.ProcessStat;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The processes that one scan has read, since many of them have the same ancestors. */
final class ProcessCache {
  private final Host proc;
  private final Map<Integer, Fact<ProcessStat>> stats = new HashMap<>();

  ProcessCache(Host proc) {
    this.proc = proc;
  }

  Fact<ProcessStat> stat(int pid) {
    return stats.computeIfAbsent(pid, _ -> ProcessStat.of(proc, pid));
  }

  /** If the parent has just exited, the child is read again, because it has a new parent by now. */
  Optional<ProcessStat> parentOf(ProcessStat child) {
    return stat(child.parent())
        .orIfAbsent(
            () -> ProcessStat.of(proc, child.id().pid()).flatMap(again -> stat(again.parent())))
        .ifKnown()
        .filter(
            parent ->
                parent.id().start() <= child.id().start() && parent.id().pid() != child.id().pid());
  }

  void clear() {
    stats.clear();
  }
}
