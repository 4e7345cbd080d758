package dev.gpuward.cli.lease;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Config;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Release;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.host.Host;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.service.Systemd;
import dev.gpuward.lease.service.Unit;
import dev.gpuward.lease.wire.Endpoint;
import dev.gpuward.system.Accounts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** gpuward service. */
public final class ServiceCommand implements Command {
  private static final List<String> ACTIONS = List.of("install", "uninstall", "status");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward service install", "run the daemon whenever you are logged in")
        .example("sudo gpuward service install --system", "one daemon for all users")
        .parameters("ACTION", "1", "install, uninstall or status.")
        .actions(ACTIONS)
        .exit(FOUND_FAULT, "For status: it is not active.")
        .flag("--dry-run", "Change nothing. For install, print the unit.")
        .flag("--system", "The machine's service, instead of yours.")
        .option("--group", "GROUP", "With --system, who may use it (render, or else video).")
        .flag("--json", "For status, print JSON.");
    Config.describe(DaemonOptions.describeCards(syntax));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    String action = Spelling.choose("the action", arguments.parameters().getFirst(), ACTIONS);
    Settings settings = Leasing.settings(arguments, console);
    Systemd systemd =
        Systemd.of(arguments.has("--system"), console.environment(), Leasing.thisMachine(console));
    return switch (action) {
      case "install" -> install(systemd, unit(settings, systemd, console), arguments, console);
      case "uninstall" -> uninstall(systemd, arguments, console);
      default -> status(systemd, arguments, console);
    };
  }

  private static Unit unit(Settings settings, Systemd systemd, Console console) {
    var options = new DaemonOptions(settings);
    String cards =
        options.probes(console).stream()
            .map(Probe::card)
            .filter(card -> card.refusal().isEmpty())
            .map(card -> card.address().toString())
            .collect(joining(","));
    var command =
        new ArrayList<>(
            List.of(
                Release.launcher().toString(),
                "daemon",
                "--gpu-backend",
                options.backend().toString(),
                "--gpu",
                cards));
    for (String option : List.of("--config", "--root")) {
      settings
          .arguments()
          .path(option)
          .ifPresent(path -> command.addAll(List.of(option, path.toAbsolutePath().toString())));
    }
    if (systemd.isSystem()) {
      command.addAll(List.of("--socket", Endpoint.SYSTEM.toString()));
    }
    return new Unit(
        command,
        systemd.isSystem()
            ? Optional.of(group(settings.arguments(), systemd.host()))
            : Optional.empty());
  }

  private static String group(Arguments arguments, Host host) {
    var accounts = new Accounts(host);
    return arguments.value("--group").map(List::of).orElse(List.of("render", "video")).stream()
        .flatMap(name -> accounts.group(name).seen().stream())
        .map(Accounts.Group::name)
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    "/etc/group has no group "
                        + arguments.value("--group").orElse("render or video")
                        + ". Name one with --group."));
  }

  private static int install(Systemd systemd, Unit unit, Arguments arguments, Console console) {
    if (arguments.has("--dry-run")) {
      console.out().print(unit.text());
      return FINE;
    }
    Optional<Path> kept = systemd.install(unit);
    Screen screen =
        console
            .screen()
            .headline(Screen.Tone.GOOD, "The daemon is running, from " + systemd.file() + ".");
    kept.ifPresent(file -> screen.line("The unit that was there is now " + file + "."));
    console
        .out()
        .print(
            screen.prose(
                0,
                unit.group()
                    .map(group -> "Members of the group " + group + " can use it.")
                    .orElse(
                        "It stops when you log out, unless you run `loginctl enable-linger`.")));
    return FINE;
  }

  private static int uninstall(Systemd systemd, Arguments arguments, Console console) {
    boolean isThere = Files.exists(systemd.file());
    if (isThere && !arguments.has("--dry-run")) {
      systemd.uninstall();
    }
    console
        .out()
        .println(
            Text.safe(
                !isThere
                    ? "There is no " + systemd.file() + "."
                    : (arguments.has("--dry-run")
                            ? "Would stop the daemon and remove "
                            : "Stopped the daemon and removed ")
                        + systemd.file()
                        + "."));
    return FINE;
  }

  private static int status(Systemd systemd, Arguments arguments, Console console) {
    Optional<String> state =
        Optional.of(systemd).filter(_ -> Files.exists(systemd.file())).map(Systemd::state);
    console
        .out()
        .print(
            arguments.has("--json")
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
