package dev.gpuward.cli.lease;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.DaemonConnection;
import java.util.List;
import java.util.Set;

/** gpuward reclaim. */
public final class ReclaimCommand implements Command {
  private static final Flag YES = new Flag("-y --yes");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward reclaim", "list the stuck leases and their processes")
        .example("gpuward reclaim --yes", "kill those processes, and give up on the rest")
        .parameters("LEASE", "0..1", "Only that lease.")
        .exit(FOUND_FAULT, "A lease is stuck.")
        .option(YES, "Send TERM, and 5 s later KILL, to exactly their processes.")
        .option(Flag.JSON, "Print JSON.");
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    JsonObject request =
        Connection.request("reclaim")
            .put("name", arguments.parameters().stream().findFirst())
            .put("yes", arguments.has(YES));
    try (var call = DaemonConnection.request(Leasing.dialer(arguments, console), request)) {
      List<JsonValue> stuck = call.reply().items("leases");
      if (arguments.has(YES) && !stuck.isEmpty()) {
        stuck.stream()
            .filter(lease -> lease.isSet("permitted"))
            .forEach(lease -> console.tell("reclaiming " + describe(lease)));
        return LeaseEndWaiter.await(
            call, stuck, Set.of("lease.freed", "lease.written_off"), arguments, console);
      }
      console
          .out()
          .print(
              arguments.has(Flag.JSON)
                  ? JsonObject.report().put("leases", stuck).put("events", List.of())
                  : list(stuck, console.screen()));
      return stuck.isEmpty() ? FINE : FOUND_FAULT;
    }
  }

  private static Screen list(List<JsonValue> stuck, Screen screen) {
    if (stuck.isEmpty()) {
      return screen.line("No lease is stuck.");
    }
    screen.headline(
        Screen.Tone.WARNING,
        Text.count(stuck.size(), "lease") + (stuck.size() == 1 ? " is" : " are") + " stuck.");
    stuck.forEach(lease -> screen.prose(2, describe(lease) + "."));
    return screen
        .blank()
        .prose(
            0,
            "`gpuward reclaim --yes` sends TERM and then KILL to those processes and no others, and writes off memory that does not come back.");
  }

  private static String describe(JsonValue lease) {
    return lease.get("name").text()
        + " ("
        + lease.get("user").text()
        + "): "
        + lease.get("reason").text();
  }
}
