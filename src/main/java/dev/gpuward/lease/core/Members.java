package dev.gpuward.lease.core;

import dev.gpuward.system.ProcessId;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The living processes of a lease.
 *
 * @param main the command itself, once it has been started
 * @param presumed processes that cannot be shown to descend from the client: the orphans of a dead
 *     client, those of a container, and a command that /proc hides. They keep the lease, and are
 *     never signalled.
 */
public record Members(Optional<ProcessId> main, Set<ProcessId> alive, Set<ProcessId> presumed) {
  public static final Members NONE = new Members(Optional.empty(), Set.of(), Set.of());

  public boolean isEmpty() {
    return alive.isEmpty() && presumed.isEmpty();
  }

  Members including(ProcessId process) {
    var more = new HashSet<>(alive);
    more.add(process);
    return new Members(main, Set.copyOf(more), presumed);
  }

  /** A command that was never named may be any of the processes. */
  boolean mayCommandBeAlive() {
    return main.map(alive::contains).orElse(!isEmpty());
  }

  public SortedSet<ProcessId> all() {
    var all = new TreeSet<>(alive);
    all.addAll(presumed);
    return all;
  }
}
