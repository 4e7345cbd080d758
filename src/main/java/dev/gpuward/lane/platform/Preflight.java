package dev.gpuward.lane.platform;

import dev.gpuward.base.Deadline;
import dev.gpuward.base.Durations;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Waits for free memory. Times are in milliseconds. */
public record Preflight(long waitMillis, long everyMillis, long queryMillis) {
  /** Only a card that is in use is waited for; each change on the way is told. */
  public LaneReadiness await(Supplier<LaneReadiness> look, Consumer<String> tell) {
    long start = System.nanoTime();
    String told = "";
    while (true) {
      LaneReadiness now =
          Deadline.within(queryMillis, look)
              .orElseGet(
                  () ->
                      LaneReadiness.hung(
                          "the query did not answer in " + Durations.format(queryMillis)));
      long left = waitMillis - (System.nanoTime() - start) / 1_000_000;
      if (now.state() != LaneReadiness.State.BELOW_FLOOR || left <= 0) {
        return now;
      }
      if (!now.message().equals(told)) {
        told = now.message();
        tell.accept("waiting: " + now.oneLine());
      }
      Durations.pause(Math.min(everyMillis, left));
    }
  }
}
