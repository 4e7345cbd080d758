package dev.gpuward.cli.fleet;

import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Console;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** How far a survey has got, once it has taken a second: redrawn on a terminal, else logged. */
final class FleetProgress implements AutoCloseable {
  private static final String ERASE = "\r\033[K";

  private final Console console;
  private final int total;
  private final boolean redraws;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final AtomicInteger done = new AtomicInteger();
  private volatile int shown = -1;

  FleetProgress(Console console, int total) {
    this.console = console;
    this.total = total;
    redraws = console.isTerminal();
    var _ =
        clock.scheduleWithFixedDelay(this::show, 1000, redraws ? 200 : 2000, TimeUnit.MILLISECONDS);
  }

  void advance() {
    done.incrementAndGet();
  }

  private void show() {
    int now = done.get();
    if (now != shown) {
      shown = now;
      String line = "gpuward: surveyed " + now + " of " + Text.count(total, "machine");
      console.err().print(redraws ? ERASE + line : line + "\n");
    }
  }

  @Override
  public void close() {
    clock.close();
    if (redraws && shown >= 0) {
      console.err().print(ERASE);
    }
  }
}
