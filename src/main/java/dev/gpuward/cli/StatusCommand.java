package dev.gpuward.cli;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.view.StatusText;
import dev.gpuward.lease.wire.Call;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Dialer;

/** gpuward status. */
final class StatusCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward status", "cards, holders and waiters")
        .example("gpuward status --watch", "the same, kept up to date")
        .flag("--json", "Print JSON.");
    Leasing.describeSocket(Watch.describe(syntax));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Dialer dialer = Leasing.dialer(arguments, console);
    return Watch.print(
        arguments,
        console,
        () -> {
          try (var call = new Call(dialer, Connection.request("status"))) {
            JsonValue status = call.reply().get("status");
            return (arguments.has("--json")
                    ? JsonObject.copyOf(status)
                    : new StatusText(console.screen(), status).print())
                .toString();
          }
        });
  }
}
