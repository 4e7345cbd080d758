package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Folders;
import dev.gpuward.base.Text;
import dev.gpuward.cli.fleet.FleetOptions;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.ListOption;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.health.Fitness;
import dev.gpuward.gpu.health.UnfitCards;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LiveSource;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.daemon.Daemon;
import dev.gpuward.lease.daemon.HidepidAwareHost;
import dev.gpuward.lease.history.History;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.probe.Probes;
import dev.gpuward.lease.wire.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** gpuward daemon. */
public final class DaemonCommand implements Command {
  private static final Flag DEMO = new Flag("--demo");
  static final Flag STRICT_RELEASE = new Flag("--strict-release");
  public static final Flag SMI_STREAM = new Flag("--smi-stream");
  private static final ListOption GPU = new ListOption("--gpu", "GPU");
  static final ValueOption RESERVE = new ValueOption("--reserve", "SIZE");
  static final ValueOption APU_RAM_FLOOR = new ValueOption("--apu-ram-floor", "SIZE");
  static final ValueOption MIN_TURN = new ValueOption("--min-turn", "DURATION");
  static final ValueOption RELEASE_TIMEOUT = new ValueOption("--release-timeout", "DURATION");
  static final ListOption ALLOW = new ListOption("--allow", "PROGRAM");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward daemon", "govern every GPU here")
        .example("gpuward daemon --demo", "two simulated cards, to try leasing")
        .option(GPU, "Govern only these cards: " + GpuSelector.FORMS + ".")
        .option(DEMO, "Serve simulated cards.")
        .option(RESERVE, "Memory on each card that sized leases leave alone.")
        .option(APU_RAM_FLOOR, "The available RAM without which an APU is not granted (2G).")
        .option(MIN_TURN, "How long a new holder is safe from draining (10s).")
        .option(RELEASE_TIMEOUT, "How long the driver gets to free a lease's memory (30s).")
        .option(
            STRICT_RELEASE, "Free a lease only at its baseline, and never write one off unasked.")
        .option(ALLOW, "A program, such as a desktop, that needs no lease. * matches anything.")
        .option(
            SMI_STREAM,
            "Without NVML, keep nvidia-smi streaming instead of running it each second.");
    Leasing.describeSocket(DaemonOptions.describeCards(syntax));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.allowOneOf(List.of(DEMO, DaemonOptions.GPU_BACKEND));
    arguments.allowOneOf(List.of(DEMO, Target.ROOT));
    Settings settings = Leasing.settings(arguments, console);
    Endpoint endpoint =
        Leasing.namedSocket(settings).orElseGet(() -> Endpoint.personal(console.environment()));
    var options = new DaemonOptions(settings);
    options.backend();
    Host proc = Leasing.thisMachine(console);
    boolean isDemo = arguments.has(DEMO);
    new Daemon(
            new Daemon.Setup(
                endpoint,
                Folders.state(console.environment()),
                History.file(Folders.machineState(console.environment()), isDemo),
                arguments.path(Target.ROOT).orElse(Path.of("/")),
                options.policy(),
                options.claims(),
                options.adoptedEngines(),
                isDemo),
            new HidepidAwareHost(proc),
            console::tell)
        .serve(
            () ->
                chosen(
                    isDemo ? Probes.simulated(proc) : options.probes(console),
                    arguments.values(GPU),
                    console),
            isDemo ? Map::of : unfitCards(settings, console));
    return FINE;
  }

  /** A card that is named and not there is only warned of, so that a service serves the others. */
  private static List<Probe> chosen(List<Probe> all, List<String> typed, Console console) {
    List<Card> cards = all.stream().map(Probe::card).toList();
    var named = new HashSet<Card>();
    var missing = new ArrayList<String>();
    for (String text : typed) {
      List<Card> found = Leasing.selector(text, console.environment()).matching(cards);
      named.addAll(found);
      if (found.isEmpty()) {
        missing.add(text);
      }
    }
    if (named.isEmpty() && !typed.isEmpty()) {
      throw new Failure(
          "there is no GPU "
              + Text.or(missing)
              + ". "
              + GpuSelector.choices(cards)
              + " After moving a card, run `gpuward service install` again.");
    }
    missing.forEach(text -> console.tell("there is no GPU " + text));
    return all.stream().filter(probe -> typed.isEmpty() || named.contains(probe.card())).toList();
  }

  /** The verdict of {@code fleet check}, on the machine whose cards are governed. */
  private static Supplier<Map<PciAddress, String>> unfitCards(Settings settings, Console console) {
    Optional<HostPath> root = settings.arguments().path(Target.ROOT).map(LocalPaths::toHost);
    Fitness fitness =
        FleetOptions.fitness(
            settings.config(), console, root.isPresent() ? Target.Kind.ROOT : Target.Kind.LIVE);
    var source =
        new LiveSource(new LiveHost(root.orElse(HostPath.ROOT), console.environment()), _ -> {});
    var unfit = new UnfitCards();
    return () -> unfit.after(source.read(fitness::judge));
  }
}
