package dev.gpuward.fleet.prometheus;

import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.core.Stage;
import java.util.HashMap;
import java.util.Optional;
import java.util.stream.Stream;

/** The metrics of a daemon's status. Names of leases are no labels, as there is no end to them. */
public final class LeaseMetrics {

  private LeaseMetrics() {}

  /** For a daemon that is there; the status is empty if it gave none. */
  public static void add(Gauges gauges, Optional<JsonValue> status) {
    gauges
        .gauge(
            "daemon_up",
            "1 if the lease daemon answered, 0 if not; left out where none has made a socket.")
        .set(status.isPresent() ? 1 : 0);
    status.ifPresent(answer -> leases(gauges, answer));
  }

  private static void leases(Gauges gauges, JsonValue status) {
    var byState = new HashMap<String, Integer>();
    Stream.of(Stage.values()).forEach(stage -> byState.put(stage.shown().toString(), 0));
    var byCard = new HashMap<String, Integer>();
    status.items("cards").forEach(card -> byCard.put(card.get("pci").text(), 0));
    long longestWait = 0;
    for (JsonValue lease : status.items("leases")) {
      String state = lease.get("state").text();
      byState.merge(state, 1, Integer::sum);
      if (state.equals("waiting")) {
        longestWait = Math.max(longestWait, lease.get("state_ms").asLong());
      } else {
        lease.items("cards").forEach(card -> byCard.merge(card.text(), 1, Integer::sum));
      }
    }
    byState.forEach(
        (state, count) ->
            gauges.gauge("leases", "Leases, waiters included.").set(count, "state", state));
    byCard.forEach(
        (pci, count) ->
            gauges.gauge("gpu_leases", "Leases that hold the GPU.").set(count, "pci", pci));
    gauges
        .gauge("lease_longest_wait_seconds", "How long the oldest waiter has waited; 0 with none.")
        .set(longestWait / 1e3);
  }
}
