package dev.gpuward.lease.daemon;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.system.ProcessStat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Reads the pids in a client's message. A client in a container has a pid namespace of its own, and
 * knows its processes by other pids than the daemon does.
 */
record ClientPids(IntUnaryOperator toOurs) {
  /** No process has this pid. It stands for one that exited before its pid could be translated. */
  private static final int EXITED = 0;

  /** The pids that can be translated are those of the client and its descendants. */
  static ClientPids of(Host proc, int client) {
    int depth = pidsByNamespace(proc, client).size() - 1;
    if (depth <= 0) {
      return new ClientPids(IntUnaryOperator.identity());
    }
    Map<Integer, Integer> ours = new HashMap<>();
    ProcessHandle.of(client).stream()
        .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
        .map(process -> pidsByNamespace(proc, process.pid()))
        .filter(pids -> pids.size() > depth)
        .forEach(pids -> ours.put(pids.get(depth), pids.getFirst()));
    return new ClientPids(pid -> ours.getOrDefault(pid, EXITED));
  }

  int translate(JsonValue pid) {
    return toOurs.applyAsInt((int) pid.asLong(1, Integer.MAX_VALUE));
  }

  /** A process's pid in each namespace, from the daemon's down to its own. */
  private static List<Integer> pidsByNamespace(Host proc, long process) {
    return proc.text(ProcessStat.file((int) process, "status")).ifKnown().stream()
        .flatMap(status -> Text.words(Text.fields(status, ':').getOrDefault("NSpid", "")).stream())
        .map(Integer::valueOf)
        .toList();
  }
}
