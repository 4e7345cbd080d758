package dev.gpuward.system;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What /proc/PID/stat says of a living process. */
public record ProcessStat(ProcessId id, String program, int parent, int group) {
  private static final Pattern CONTAINER = Pattern.compile("(?<!\\p{XDigit})(\\p{XDigit}{64})");

  /** Fields are numbered from 1, and the two before the state are not among the words. */
  private static final int STATE = 3;

  private static final int PARENT = 4;
  private static final int GROUP = 5;
  private static final int FLAGS = 9;
  private static final int THREADS = 20;
  private static final int START = 22;

  /** The kernel's PF_EXITING, among the flags. */
  private static final long EXITING = 0x4;

  /** Absent once it has exited, even if it has not been reaped. */
  public static Fact<ProcessStat> of(Host host, int pid) {
    Fact<String> text = host.text(file(pid, "stat"));
    // A process that is reaped in mid-read gives an error of its own.
    if (text.whyUnknown().isPresent() && host.existing(file(pid, "stat")).isAbsent()) {
      return Fact.absent(text.source());
    }
    return text.filter(line -> !hasExited(line)).parse(line -> parse(pid, line));
  }

  /** Whether that very process is known to have exited. */
  public static boolean isGone(Host host, ProcessId id) {
    return of(host, id.pid()).filter(stat -> stat.id().equals(id)).isAbsent();
  }

  /**
   * Whether that very process is known to be running, and not to have begun to exit. A killed
   * process takes a while to exit, and loses its children before it counts as gone.
   */
  public static boolean isRunningAndNotExiting(Host host, ProcessId id) {
    return host.text(file(id.pid(), "stat"))
        .ifKnown()
        .filter(line -> parse(id.pid(), line).filter(stat -> stat.id().equals(id)).isPresent())
        .flatMap(line -> Numbers.decimal(words(line).get(FLAGS - STATE)))
        .filter(flags -> (flags & EXITING) == 0)
        .isPresent();
  }

  public static Listing<Integer> pids(Host host) {
    return host.list(HostPath.of("/proc"), "*")
        .filter(folder -> folder.name().chars().allMatch(Character::isDigit))
        .map(folder -> Integer.valueOf(folder.name()));
  }

  /** The id of the container that its cgroup is named for; absent outside one. */
  public static Fact<String> container(Host host, int pid) {
    return host.text(file(pid, "cgroup"))
        .select(text -> CONTAINER.matcher(text).results().findFirst().map(MatchResult::group));
  }

  public static HostPath file(int pid, String name) {
    return HostPath.of("/proc/" + pid + "/" + name);
  }

  /** A zombie's other threads may still be running, or be stuck in a driver. */
  private static boolean hasExited(String line) {
    List<String> words = words(line);
    return words.size() > THREADS - STATE
        && "ZX".contains(words.getFirst())
        && "01".contains(words.get(THREADS - STATE));
  }

  private static Optional<ProcessStat> parse(int pid, String line) {
    List<String> words = words(line);
    try {
      return Optional.of(
          new ProcessStat(
              new ProcessId(pid, Long.parseLong(words.get(START - STATE))),
              line.substring(line.indexOf('(') + 1, line.lastIndexOf(')')),
              Integer.parseInt(words.get(PARENT - STATE)),
              Integer.parseInt(words.get(GROUP - STATE))));
    } catch (NumberFormatException | IndexOutOfBoundsException _) {
      return Optional.empty();
    }
  }

  /** The program's name may hold anything, spaces and brackets too. */
  private static List<String> words(String line) {
    return Text.split(line.substring(line.lastIndexOf(')') + 1).strip(), ' ');
  }
}
