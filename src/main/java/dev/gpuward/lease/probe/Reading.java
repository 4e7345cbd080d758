package dev.gpuward.lease.probe;

import static dev.gpuward.base.Sizes.KIB;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The way in which every card is read: its counters, its processes, and its counters again. */
public final class Reading {
  private static final int TRIES = 3;
  private static final Pattern PRESSURE = Pattern.compile("some avg10=(\\d+(\\.\\d+)?)");

  record Counters(Memory total, Memory used, long free) {}

  /** The processes of one pass, as they are found. */
  static final class Users {
    private final Host proc;
    private final Map<ProcessId, Sample.User> holding = new HashMap<>();
    private final Set<ProcessId> unobserved = new HashSet<>();

    Users(Host proc) {
      this.proc = proc;
    }

    void add(ProcessStat process, Memory bytes) {
      if (bytes.most() > 0) {
        Optional<String> container =
            ProcessStat.container(proc, process.id().pid())
                .ifKnown()
                .map(id -> id.substring(0, 12));
        holding.merge(
            process.id(),
            new Sample.User(process.program(), bytes, container),
            (a, b) -> new Sample.User(a.program(), a.bytes().plus(b.bytes()), container));
      }
    }

    void addUnobserved(ProcessId process) {
      unobserved.add(process);
    }
  }

  interface Reader<T> {
    T read() throws Undecided;
  }

  private Reading() {}

  /**
   * Takes one sample. The larger of the two used figures counts, so that memory freed between the
   * reads does not make the unattributed memory look too low.
   */
  static Sample take(
      Reader<Counters> counters,
      Reader<Users> processes,
      Sample.Ram ram,
      Optional<String> visibleAs)
      throws Undecided {
    for (int tries = 1; ; tries++) {
      Counters before = valid(counters.read());
      Users users = processes.read();
      Counters after = valid(counters.read());
      var sample =
          new Sample(
              after.total(),
              before.used().max(after.used()),
              Math.min(before.free(), after.free()),
              Map.copyOf(users.holding),
              Set.copyOf(users.unobserved),
              ram,
              visibleAs);
      Memory held = sample.heldBy(sample.users().keySet());
      if (!held.exceeds(sample.used(), 0)) {
        return sample;
      }
      if (tries == TRIES) {
        throw new Undecided(
            "its processes hold "
                + held
                + ", and the driver says that only "
                + sample.used()
                + " is used");
      }
    }
  }

  private static Counters valid(Counters counters) throws Undecided {
    Memory total = counters.total();
    Memory used = counters.used();
    if (total.vram() <= 0
        || total.most() > Sizes.LARGEST
        || Math.min(used.vram(), used.gtt()) < 0
        || used.exceeds(total, 0)
        || counters.free() < 0
        || counters.free() > total.vram()) {
      throw new Undecided("its counters make no sense: " + used + " used of " + total);
    }
    return counters;
  }

  /** It is read only where something depends on it. */
  static Sample.Ram ram(Host proc, Card card, List<Lease> holders) {
    return card.isApu() || holders.stream().anyMatch(lease -> lease.terms().drainPolicy().parks())
        ? ram(proc)
        : Sample.Ram.UNKNOWN;
  }

  public static Sample.Ram ram(Host proc) {
    return new Sample.Ram(
        proc.text(HostPath.of("/proc/meminfo"))
            .select(
                text ->
                    Numbers.decimal(
                        Text.fields(text, ':').getOrDefault("MemAvailable", "").replace("kB", "")))
            .map(kibibytes -> kibibytes * KIB)
            .ifKnown(),
        proc.text(HostPath.of("/proc/pressure/memory"))
            .select(text -> PRESSURE.matcher(text).results().findFirst())
            .map(found -> Double.valueOf(found.group(1)))
            .ifKnown());
  }

  static Undecided reused(int pid) {
    return new Undecided("pid " + pid + " became another process while it was read");
  }
}
