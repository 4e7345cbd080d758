package dev.gpuward.cli.fleet;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.lease.Leasing;
import dev.gpuward.fleet.prometheus.Gauges;
import dev.gpuward.fleet.prometheus.LeaseMetrics;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.lease.wire.Endpoint;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The lease daemon's part of the metrics. */
record FleetLeases(Settings settings, Console console) {
  /** A daemon that hangs must not cost the scrape its GPUs. */
  private static final long TIMEOUT = 2 * Durations.SECOND;

  /** The daemon is asked while the machine is being read. */
  Gauges addedTo(Supplier<Gauges> machine) {
    Optional<Endpoint> daemon =
        Leasing.dialer(settings).places().stream()
            .filter(place -> !Files.notExists(place.socket()))
            .findFirst();
    if (daemon.isEmpty()) {
      return machine.get();
    }
    var status = new FutureTask<>(new Dialer(List.of(daemon.get()))::status);
    Thread.ofPlatform().daemon().start(status);
    Gauges gauges = machine.get();
    try {
      LeaseMetrics.add(gauges, Optional.of(status.get(TIMEOUT, TimeUnit.MILLISECONDS)));
    } catch (ExecutionException | TimeoutException e) {
      console.tell(
          "leases are left out: the daemon at "
              + daemon.get()
              + " does not answer"
              + (e.getCause() == null ? "" : " (" + e.getCause().getMessage() + ")"));
      LeaseMetrics.add(gauges, Optional.empty());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted", e);
    }
    return gauges;
  }
}
