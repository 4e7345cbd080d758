package dev.gpuward.lease.daemon;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.os.Self;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.Set;

/**
 * Finds the processes that a dead client has left behind. They have new parents, so they cannot be
 * found as its descendants.
 *
 * @param members the processes that are known to belong to some lease
 */
record OrphanSearch(Host proc, ProcessCache processes, State state, Set<ProcessId> members) {
  private static final Search TAG = new Search("lease-tag", Connection.TAG_VARIABLE + "=[0-9-]+");

  /** Another daemon gives out the same ids, so the time of the grant is part of the tag. */
  static String tagOf(Lease lease) {
    return lease.id() + "-" + lease.turn().grantedAt();
  }

  /**
   * Most orphans stay in their client's process group. But if the client died before it told the
   * daemon its command's pid, that command must be found wherever it went. So the lease's tag is
   * also looked for in each environment.
   */
  Listing<ProcessId> orphansOf(Lease lease) {
    Client client = lease.client();
    long since = lease.turn().grantedAt();
    Set<ProcessId> allClients =
        state.leases().values().stream().map(other -> other.client().process()).collect(toSet());
    return ProcessStat.pids(proc)
        .collect(pid -> absentIfRefused(processes.stat(pid)))
        .filter(process -> process.id().mayHaveBegunAfter(since))
        .filter(process -> !client.unrelatedPids().contains(process.id().pid()))
        .filter(process -> process.id().pid() != Self.pid() && !allClients.contains(process.id()))
        .filter(
            process ->
                isOrphanInGroup(process, client.group())
                    || (lease.members().main().isEmpty() && hasTagInEnvironment(process, lease)))
        .map(ProcessStat::id);
  }

  private boolean isOrphanInGroup(ProcessStat process, int group) {
    return process.group() == group
        && !members.contains(process.id())
        && (process.parent() == 1
            || processes.parentOf(process).filter(parent -> parent.group() == group).isEmpty());
  }

  private boolean hasTagInEnvironment(ProcessStat process, Lease lease) throws Undecided {
    String tag = Connection.TAG_VARIABLE + "=" + tagOf(lease);
    return absentIfRefused(
            proc.search(ProcessStat.file(process.id().pid(), "environ"), TAG)
                .find(match -> match.text().equals(tag)))
        .exists();
  }

  /** What this user may never read counts as absent, or else a lease could wait for it for ever. */
  private static <T> Fact<T> absentIfRefused(Fact<T> read) {
    return read.isRefused() ? Fact.absent(read.source()) : read;
  }
}
