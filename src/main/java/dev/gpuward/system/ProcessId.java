package dev.gpuward.system;

import org.jspecify.annotations.Nullable;

/**
 * A process within one boot. A pid alone is used again, so it names nobody for long.
 *
 * @param start when it began, in ticks of 10 ms since the boot
 */
public record ProcessId(int pid, long start) implements Comparable<ProcessId> {
  private static final int TICK_MILLIS = 10;

  /** Ticks include time asleep and the moment does not, which can only err towards true. */
  public boolean mayHaveBegunAfter(long millisSinceBoot) {
    return (start + 1) * TICK_MILLIS >= millisSinceBoot;
  }

  @Override
  public int compareTo(ProcessId other) {
    return pid != other.pid ? Integer.compare(pid, other.pid) : Long.compare(start, other.start);
  }

  // Written out because the generated forms are slow to link.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ProcessId id && compareTo(id) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * pid + Long.hashCode(start);
  }
}
