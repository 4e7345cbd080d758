package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.lease.wire.DaemonConnection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Waits for the end of leases that were stopped or reclaimed, and says how each ended. */
final class LeaseEndWaiter {
  private LeaseEndWaiter() {}

  /** {@code good} names the final events that count as success. */
  static int await(
      DaemonConnection call,
      List<JsonValue> leases,
      Set<String> good,
      Arguments arguments,
      Console console) {
    var outcomes = new ArrayList<JsonObject>();
    var pending = new HashSet<Long>();
    boolean isFine = true;
    for (JsonValue lease : leases) {
      String name = lease.get("name").text();
      if (!lease.isSet("permitted")) {
        console.tell(
            name + " belongs to " + lease.get("user").text() + ". Only they or root may end it.");
        isFine = false;
      } else if (lease.get("state").text().equals("stuck") && !good.contains("lease.written_off")) {
        console.tell(
            name + " is stuck: " + lease.get("reason").text() + ". See `gpuward reclaim`.");
        isFine = false;
      } else {
        pending.add(lease.get("id").asLong());
      }
    }
    while (!pending.isEmpty()) {
      JsonValue event =
          call.next()
              .orElseThrow(
                  () -> new Failure("the daemon went away. See `gpuward status` once it is back."))
              .get("event");
      String kind = event.get("event").text();
      String words =
          event.get("name").text()
              + " is "
              + kind.replace("lease.", "").replace('_', ' ')
              + " ("
              + event.get("reason").text()
              + ")";
      if (good.contains(kind)
          || Set.of("lease.stuck", "lease.written_off", "lease.refused").contains(kind)) {
        if (pending.remove(event.get("lease").asLong())) {
          isFine &= good.contains(kind);
          outcomes.add(JsonObject.copyOf(event));
          console.out().print(arguments.has(Flag.JSON) ? "" : Text.safe(words) + ".\n");
        }
      } else if (kind.equals("lease.draining")) {
        console.tell("waiting for " + event.get("name").text() + " to exit, and for its memory");
      }
    }
    if (arguments.has(Flag.JSON)) {
      console.out().print(JsonObject.report().put("leases", leases).put("events", outcomes));
    }
    return isFine ? Command.FINE : Command.FOUND_FAULT;
  }
}
