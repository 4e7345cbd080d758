package dev.gpuward.cli;

import dev.gpuward.base.Folders;
import dev.gpuward.host.Host;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.lease.core.Policy;
import dev.gpuward.lease.daemon.Daemon;
import dev.gpuward.lease.probe.Backend;
import dev.gpuward.lease.probe.Probes;
import dev.gpuward.lease.wire.Endpoint;
import dev.gpuward.os.Nvml;
import java.util.List;

/** gpuward daemon. */
final class DaemonCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward daemon", "govern every GPU here")
        .example("gpuward daemon --demo", "two simulated cards, to try leasing")
        .option("--gpu-backend", "BACKEND", "Whose cards: auto (both vendors), nvidia or amd.")
        .flag("--demo", "Serve simulated cards.")
        .option("--reserve", "SIZE", "Memory on each card that sized leases leave alone.")
        .option("--min-turn", "DURATION", "How long a new holder is safe from draining (10s).")
        .option(
            "--release-timeout",
            "DURATION",
            "How long the driver gets to free a lease's memory (30s).")
        .flag(
            "--strict-release",
            "Free a lease only at its baseline, and never write one off unasked.")
        .list(
            "--allow",
            "PROGRAM",
            "A program, such as a desktop, that needs no lease. * matches anything.")
        .flag(
            "--smi-stream",
            "Without NVML, keep nvidia-smi streaming instead of running it each second.")
        .option("--root", "DIR", "Read the cards from DIR/sys.");
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.allowOneOf(List.of("--demo", "--gpu-backend"));
    arguments.allowOneOf(List.of("--demo", "--root"));
    Settings settings = Leasing.settings(arguments, console);
    Endpoint endpoint =
        Leasing.namedSocket(settings).orElseGet(() -> Endpoint.personal(console.environment()));
    Backend backend =
        settings.choice("--gpu-backend", List.of(Backend.values())).orElse(Backend.AUTO);
    Host proc = Leasing.thisMachine(console);
    Host sys =
        arguments
            .path("--root")
            .<Host>map(root -> new LiveHost(LocalPaths.toHost(root), console.environment()))
            .orElse(proc);
    var probes = new Probes(sys, proc, Nvml.PLACES, settings.isOn("--smi-stream"));
    boolean isDemo = arguments.has("--demo");
    new Daemon(
            new Daemon.Setup(
                endpoint, Folders.state(console.environment()), policy(settings), isDemo),
            proc,
            console::tell)
        .serve(() -> isDemo ? Probes.simulated(proc) : probes.find(backend));
    return FINE;
  }

  private static Policy policy(Settings settings) {
    return new Policy(
        settings.size("--reserve").orElse(Policy.DEFAULT.reserve()),
        settings.duration("--min-turn").orElse(Policy.DEFAULT.minimumTurn()),
        settings.duration("--release-timeout").orElse(Policy.DEFAULT.releaseTimeout()),
        settings.isOn("--strict-release"),
        settings.list("--allow"));
  }
}
