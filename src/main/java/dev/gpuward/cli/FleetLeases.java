package dev.gpuward.cli;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.fleet.prometheus.Gauges;
import dev.gpuward.fleet.prometheus.LeaseMetrics;
import dev.gpuward.host.User;
import dev.gpuward.lease.wire.Call;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The lease daemon's part of the metrics. */
record FleetLeases(Settings settings, Console console) {
  /** A daemon that hangs must not cost the scrape its GPUs. */
  private static final long PATIENCE = 2 * Durations.SECOND;

  /** The daemon is asked while the machine is being read. */
  Gauges addedTo(Supplier<Gauges> machine) {
    if (!mayRun()) {
      return machine.get();
    }
    var status = new FutureTask<>(this::status);
    Thread.ofPlatform().daemon().start(status);
    Gauges gauges = machine.get();
    try {
      LeaseMetrics.add(gauges, Optional.of(status.get(PATIENCE, TimeUnit.MILLISECONDS)));
    } catch (ExecutionException | TimeoutException e) {
      console.tell(
          "leases are left out: "
              + (e.getCause() == null ? "the daemon does not answer" : e.getCause().getMessage()));
      LeaseMetrics.add(gauges, Optional.empty());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted", e);
    }
    return gauges;
  }

  private JsonValue status() {
    try (var call = new Call(Leasing.dialer(settings), Connection.request("status"))) {
      return call.reply().get("status");
    }
  }

  /** Most nodes have no daemon, and even finding its usual place may take a slow native call. */
  private boolean mayRun() {
    Optional<Long> uid = Leasing.thisMachine(console).user().map(User::uid).seen();
    boolean placeIsGiven =
        Leasing.namedSocket(settings).isPresent()
            || settings.environment().containsKey("XDG_RUNTIME_DIR");
    if (!placeIsGiven
        && uid.isPresent()
        && Files.notExists(Endpoint.SYSTEM.socket())
        && Files.notExists(Path.of("/run/user/" + uid.get(), "gpuward"))
        && Files.notExists(Path.of("/tmp/gpuward-" + uid.get()))) {
      return false;
    }
    return !Leasing.dialer(settings).places().stream()
        .allMatch(place -> Files.notExists(place.socket()));
  }
}
