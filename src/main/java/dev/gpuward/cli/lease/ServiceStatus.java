package dev.gpuward.cli.lease;

import dev.gpuward.base.JsonObject;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.lease.service.Systemd;
import java.nio.file.Files;
import java.util.Optional;

/** gpuward service status. */
final class ServiceStatus implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward service status", "is it running?")
        .exit(FOUND_FAULT, "It is not active.")
        .option(ServiceCommand.SYSTEM, ServiceCommand.SYSTEM_HELP)
        .option(Flag.JSON, "Print JSON.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Systemd systemd = ServiceCommand.systemd(arguments, console);
    Optional<String> state =
        Files.exists(systemd.file()) ? Optional.of(systemd.state()) : Optional.empty();
    console
        .out()
        .print(
            arguments.has(Flag.JSON)
                ? JsonObject.report()
                    .put("file", systemd.file())
                    .put("installed", state.isPresent())
                    .put("state", state)
                : console
                    .screen()
                    .line(
                        state
                            .map(now -> "The service is " + now + ": " + systemd.file())
                            .orElse(
                                "The service is not installed. Run `gpuward service install`.")));
    return state.equals(Optional.of("active")) ? FINE : FOUND_FAULT;
  }
}
