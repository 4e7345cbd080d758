package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.DaemonConnection;
import java.util.Set;

/** gpuward resume. */
public final class ResumeCommand implements Command {
  private static final Set<String> FAILURES =
      Set.of("lease.resume_cancelled", "lease.draining", "lease.evicted", "lease.released");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward resume chat", "queue that parked engine, and wait until it is ready")
        .parameters("LEASE", "1", "A lease's name or id.")
        .exit(FOUND_FAULT, "It did not resume.");
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    String name = arguments.parameters().getFirst();
    try (var call =
        DaemonConnection.request(
            Leasing.dialer(arguments, console), Connection.request("resume").put("name", name))) {
      JsonValue lease = call.reply().items("leases").getFirst();
      String state = lease.get("state").text();
      if (!lease.isSet("permitted") || !(lease.isSet("parked") || state.equals("resuming"))) {
        console.tell(
            name
                + (lease.isSet("permitted")
                    ? " is " + state + ", and not parked"
                    : " belongs to " + lease.get("user").text()));
        return lease.isSet("permitted") && state.equals("active") ? FINE : FOUND_FAULT;
      }
      console.tell("waiting for " + name + " to get its card back. `gpuward status` says why.");
      while (true) {
        JsonValue event =
            call.next().orElseThrow(() -> new Failure("the daemon went away")).get("event");
        String kind = event.get("event").text();
        if (kind.equals("lease.resumed") || kind.equals("lease.unparked")) {
          console.out().println(Text.safe(name + " is ready."));
          return FINE;
        }
        if (FAILURES.contains(kind)) {
          console.tell(name + " did not resume: " + event.get("reason").text());
          return FOUND_FAULT;
        }
      }
    }
  }
}
