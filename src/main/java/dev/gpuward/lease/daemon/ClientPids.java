package dev.gpuward.lease.daemon;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.ProcessStat;
import java.util.List;

/**
 * Reads the pids in a client's message. A client in a container has a pid namespace of its own, and
 * knows its processes by other pids than the daemon does.
 */
record ClientPids(Host proc, int client) {
  /** No process has this pid, so it stands for one that is no longer in the client's namespace. */
  private static final int NO_PROCESS = 0;

  /** The daemon's pid for the process that the client knows by that one. */
  int translate(JsonValue pid) {
    int named = (int) pid.asLong(1, Integer.MAX_VALUE);
    try {
      int depth = pidsByNamespace(client).size() - 1;
      if (depth <= 0) {
        return named;
      }
      // A client's processes have the pids just after its own, so few others need to be read.
      return ProcessStat.pids(proc)
          .sorted(Order.by(process -> Integer.toUnsignedLong(process - client)))
          .find(process -> hasPidAt(process, depth, named) && isVisibleToClient(process))
          .optional()
          .orElse(NO_PROCESS);
    } catch (Undecided e) {
      throw new Failure("the daemon cannot look up pid " + named + ": " + e.why().reason(), e);
    }
  }

  private boolean hasPidAt(int process, int depth, int pid) throws Undecided {
    List<String> pids = pidsByNamespace(process);
    return depth < pids.size() && pids.get(depth).equals(Integer.toString(pid));
  }

  /**
   * Other containers use the same pids. Only root may read the namespace of another user's process,
   * so the client and its children are accepted without that.
   */
  private boolean isVisibleToClient(int process) throws Undecided {
    if (process == client || ProcessStat.of(proc, process).is(stat -> stat.parent() == client)) {
      return true;
    }
    Fact<String> theirs = namespaceOf(process);
    Fact<String> clients = namespaceOf(client);
    return !theirs.isRefused()
        && !clients.isRefused()
        && theirs.is(namespace -> clients.is(namespace::equals));
  }

  private Fact<String> namespaceOf(int process) {
    return proc.linkName(ProcessStat.file(process, "ns/pid"));
  }

  /**
   * A process's pid in each namespace, from the daemon's down to its own. Empty once it is gone.
   */
  private List<String> pidsByNamespace(int process) throws Undecided {
    Fact<String> status = proc.text(ProcessStat.file(process, "status"));
    // A process that is reaped in mid-read gives an error of its own.
    boolean isGone =
        status.isAbsent() || (!status.isKnown() && ProcessStat.of(proc, process).isAbsent());
    if (isGone || status.isRefused()) {
      return List.of();
    }
    return Text.words(Text.fields(status.require(), ':').getOrDefault("NSpid", ""));
  }
}
