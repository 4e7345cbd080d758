package dev.gpuward.lease.claim;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Transcript;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The processes at one moment. A process whose details cannot be read matches nothing. */
public final class ProcessTable {
  private final Host proc;
  private final Map<Integer, ProcessStat> processes = new HashMap<>();

  public ProcessTable(Host proc) {
    this.proc = new Transcript(proc);
    ProcessStat.pids(proc)
        .collect(pid -> ProcessStat.of(proc, pid))
        .seen()
        .forEach(process -> processes.put(process.id().pid(), process));
  }

  public Set<ProcessId> matching(ProcessMatcher rule) {
    return processes.values().stream()
        .filter(process -> rule.matches(this, process))
        .map(ProcessStat::id)
        .collect(toSet());
  }

  /** Another user's link cannot be read, but its first argument can. */
  String executable(ProcessStat process) {
    return proc.realPath(ProcessStat.file(process.id().pid(), "exe"))
        .ifKnown()
        .map(HostPath::toString)
        .orElseGet(() -> Text.split(arguments(process), '\0').getFirst());
  }

  String commandLine(ProcessStat process) {
    return arguments(process).replace('\0', ' ').strip();
  }

  private String arguments(ProcessStat process) {
    return proc.text(ProcessStat.file(process.id().pid(), "cmdline")).ifKnown().orElse("");
  }

  List<ProcessStat> ancestors(ProcessStat process) {
    var older = new ArrayList<ProcessStat>();
    for (ProcessStat next = processes.get(process.parent());
        next != null && older.size() < processes.size();
        next = processes.get(next.parent())) {
      older.add(next);
    }
    return older;
  }
}
