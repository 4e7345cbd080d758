package dev.gpuward.cli;

import dev.gpuward.lease.wire.Call;
import dev.gpuward.lease.wire.Connection;
import java.util.Set;

/** gpuward stop. */
final class StopCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward stop train", "end that lease, and wait for its memory")
        .parameters("NAME", "1", "A lease's name or id.")
        .flag("--json", "Print JSON.");
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    try (var call =
        new Call(
            Leasing.dialer(arguments, console),
            Connection.request("stop").put("name", arguments.parameters().getFirst()))) {
      return Endings.await(
          call,
          call.reply().items("leases"),
          Set.of("lease.freed", "lease.cancelled"),
          arguments,
          console);
    }
  }
}
