package dev.gpuward.lease.daemon;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Durations;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.Input;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Members;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.core.State;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds each lease's members: those already recorded, and the descendants of them or its client.
 */
final class MemberScanner {
  private static final int MOST_PASSES = 4;
  private static final long UNKNOWN_START = 0;

  /** After this long without a scan, a pid that was examined may belong to another process. */
  private static final long MEMORY = 3 * Durations.SECOND;

  private final Host proc;

  /**
   * The pids that were examined already. Reading only new ones keeps a scan cheap on a busy
   * machine.
   */
  private final Set<Integer> judged = new HashSet<>();

  private final Map<String, Long> containers = new HashMap<>();

  /** By lease, the commands that were named since the last scan, and that /proc does not show. */
  private final Map<Long, ProcessId> hiddenCommands = new HashMap<>();

  private long lastTaken;

  MemberScanner(Host proc) {
    this.proc = proc;
  }

  /**
   * Examines every pid again at the next scan, because a new lease's processes were already
   * running.
   */
  void examineAllAgain() {
    judged.clear();
  }

  /**
   * Examines a lease's command at the next scan, even if an earlier process with that pid was
   * examined. One that this user may not read is presumed to be a member, so that it keeps the
   * lease.
   */
  void examineCommand(long lease, int pid) {
    judged.remove(pid);
    if (ProcessStat.of(proc, pid).isRefused()) {
      hiddenCommands.put(lease, new ProcessId(pid, UNKNOWN_START));
    }
  }

  /**
   * Whether it is certain what became of the command that a client names: it is a member, it has
   * exited, or its pid now belongs to the client or to an older process. A scan can miss a running
   * command, because a read failed, or because the client was killed and so lost its children.
   */
  boolean isAccountedFor(Lease lease, int command) {
    ProcessId client = lease.client().process();
    if (command == client.pid()
        || lease.client().unrelatedPids().contains(command)
        || lease.members().alive().stream().anyMatch(member -> member.pid() == command)) {
      return true;
    }
    Fact<ProcessStat> running =
        ProcessStat.of(proc, command).filter(process -> process.id().start() >= client.start());
    return running.isAbsent() && ProcessStat.isRunningAndNotExiting(proc, client);
  }

  void addContainer(long lease, String id) {
    containers.put(id, lease);
    examineAllAgain();
  }

  long lastTaken() {
    return lastTaken;
  }

  /**
   * Whether a process is the client of a holder, is one of its members, or descends from either.
   */
  boolean mayBelong(State state, ProcessStat process) {
    var count = new Count(state);
    return count.clients.containsKey(process.id())
        || count.members.containsKey(process.id())
        || count.ancestralOwner(process).isPresent()
        || !containers.isEmpty();
  }

  /** Lists the processes of the holders, and of waiters whose clients are not connected. */
  List<Input.Counted> take(State state, long now) {
    if (now - lastTaken > MEMORY) {
      examineAllAgain();
    }
    lastTaken = now;
    containers.values().retainAll(state.leases().keySet());
    hiddenCommands.keySet().retainAll(state.leases().keySet());
    var count = new Count(state);
    // Exits are noted before /proc is listed, so that any child of a dead process is sure to be in
    // the listing.
    count.members.keySet().removeIf(member -> ProcessStat.isGone(proc, member));
    List<Lease> leases =
        state.leases().values().stream()
            .filter(lease -> !lease.client().isInternal())
            .filter(
                lease -> !lease.is(Stage.WAITING) || lease.client().link() == Client.Link.AWAITED)
            .toList();
    Set<ProcessId> goneClients =
        leases.stream()
            .map(lease -> lease.client().process())
            .filter(client -> ProcessStat.isGone(proc, client))
            .collect(toSet());
    if (count.clients.isEmpty()) {
      // No process can be a member, so /proc is not listed, and what was known of it grows stale.
      examineAllAgain();
    }
    for (int pass = 0;
        !count.clients.isEmpty() && pass < MOST_PASSES && !count.judgeNewcomers();
        pass++) {
      count.processes.clear();
    }
    return leases.stream()
        .map(lease -> count.result(lease, !goneClients.contains(lease.client().process())))
        .toList();
  }

  /**
   * A read that was refused would be refused again, but after any other failure the next can
   * succeed.
   */
  private static boolean isTemporary(UnknownReason why) {
    return why.kind() != UnknownReason.Kind.REFUSED;
  }

  private final class Count {
    final Map<ProcessId, Long> members = new HashMap<>();
    final Map<ProcessId, Lease> clients = new HashMap<>();
    final ProcessCache processes = new ProcessCache(proc);
    final State state;
    final Map<ProcessId, Long> contained = new HashMap<>();

    /** A client's later lease replaces its earlier one, and an inner lease takes from an outer. */
    Count(State state) {
      this.state = state;
      for (Lease lease : state.holders()) {
        for (ProcessId member : lease.members().alive()) {
          // A client that was granted its lease before it started names its own children late.
          if (!lease.client().unrelatedPids().contains(member.pid())) {
            members.put(member, lease.id());
          }
        }
        if (lease.hasProcesses()) {
          clients.put(lease.client().process(), lease);
        }
      }
    }

    /**
     * Examines the new pids. Returns false if one exited meanwhile, as it may have left a child
     * that the listing lacks.
     */
    boolean judgeNewcomers() {
      List<Integer> pids = ProcessStat.pids(proc).seen();
      judged.retainAll(Set.copyOf(pids));
      boolean isSettled = true;
      for (int pid : pids) {
        if (judged.add(pid)) {
          Fact<ProcessStat> process = processes.stat(pid);
          process.ifKnown().ifPresent(this::judge);
          isSettled &= !process.isAbsent();
          process
              .whyUnknown()
              .filter(MemberScanner::isTemporary)
              .ifPresent(_ -> judged.remove(pid));
        }
      }
      return isSettled;
    }

    /**
     * Finds the lease of one process. A container's processes are only presumed to be members,
     * because any client can name any container.
     */
    void judge(ProcessStat process) {
      Optional<Long> owner = ancestralOwner(process);
      owner.ifPresent(lease -> members.merge(process.id(), lease, Long::max));
      if (owner.isEmpty() && !containers.isEmpty() && !members.containsKey(process.id())) {
        ProcessStat.container(proc, process.id().pid())
            .ifKnown()
            .map(containers::get)
            .ifPresent(lease -> contained.put(process.id(), lease));
      }
    }

    Optional<Long> ancestralOwner(ProcessStat process) {
      ProcessStat child = process;
      for (Optional<ProcessStat> parent = processes.parentOf(child);
          parent.isPresent();
          parent = processes.parentOf(child)) {
        Lease parentsLease = clients.get(parent.get().id());
        if (parentsLease != null
            && !parentsLease.client().unrelatedPids().contains(child.id().pid())) {
          return Optional.of(parentsLease.id());
        }
        Long owner = members.get(parent.get().id());
        // A client that leases for itself is a member, and its earlier children still are not.
        if (owner != null && (parentsLease == null || parentsLease.id() != owner)) {
          return Optional.of(owner);
        }
        child = parent.get();
      }
      return Optional.empty();
    }

    Input.Counted result(Lease lease, boolean clientLives) {
      Set<ProcessId> alive =
          members.entrySet().stream()
              .filter(member -> member.getValue() == lease.id())
              .map(Map.Entry::getKey)
              .collect(toSet());
      Set<ProcessId> presumed =
          Stream.of(
                  lease.members().presumed().stream(),
                  Stream.ofNullable(hiddenCommands.remove(lease.id())),
                  contained.keySet().stream()
                      .filter(process -> Objects.equals(contained.get(process), lease.id())))
              .flatMap(Function.identity())
              .flatMap(process -> recheck(process).stream())
              .filter(process -> !alive.contains(process))
              .collect(toSet());
      Members before = lease.members();
      boolean clientWatchesCommand =
          before.main().isPresent() && lease.client().link() == Client.Link.CONNECTED;
      boolean mayHaveLeftOrphans =
          !lease.is(Stage.WAITING)
              && !lease.stage().hasEnded()
              && !clientWatchesCommand
              && lease.role() != Role.HOLD;
      if (!mayHaveLeftOrphans || clientLives || !alive.isEmpty() || !presumed.isEmpty()) {
        return new Input.Counted(lease.id(), alive, presumed, clientLives);
      }
      Listing<ProcessId> orphans =
          new OrphanSearch(proc, processes, state, members.keySet()).orphansOf(lease);
      // Reporting the client's death with no orphans would end the lease. So if a read failed, the
      // client is reported as alive until the next scan.
      boolean mustScanAgain = orphans.whyIncomplete().isPresent();
      return new Input.Counted(lease.id(), alive, Set.copyOf(orphans.seen()), mustScanAgain);
    }

    /**
     * Looks whether a presumed member still runs, and returns its id if so. A hidden command that
     * has become readable gets its real start time, and is examined again at the next scan.
     */
    Optional<ProcessId> recheck(ProcessId process) {
      if (process.start() != UNKNOWN_START) {
        return Optional.of(process).filter(_ -> !ProcessStat.isGone(proc, process));
      }
      // It may become readable at any time, and can then be made a member.
      judged.remove(process.pid());
      Fact<ProcessStat> now = processes.stat(process.pid());
      return now.isAbsent()
          ? Optional.empty()
          : Optional.of(now.map(ProcessStat::id).ifKnown().orElse(process));
    }
  }
}
