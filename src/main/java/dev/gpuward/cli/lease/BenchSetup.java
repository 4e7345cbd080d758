package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Order;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Release;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.bench.Bench;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.lease.daemon.CardSelection;
import dev.gpuward.lease.probe.Probe;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Dialer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the two benchmarks share: the choice of a card, and a daemon of their own for it. */
record BenchSetup(Settings settings, Console console) {
  private static final ValueOption GPU = new ValueOption("--gpu", "GPU");
  private static final ValueOption OUTPUT = new ValueOption("-o --output", "DIR");

  interface FolderMaker {
    Path make() throws IOException;
  }

  static void describe(Syntax syntax) {
    syntax
        .option(
            GPU, "Which card: " + GpuSelector.FORMS + ". By default, the first that is discrete.")
        .option(OUTPUT, "A new folder for the logs and the report.")
        .option(Flag.JSON, "Print JSON.");
    Leasing.describeSocket(DaemonOptions.describeCards(syntax));
  }

  List<Probe> cards() {
    List<Probe> all = new DaemonOptions(settings).probes(console);
    Optional<String> selector = settings.arguments().value(GPU);
    if (selector.isEmpty()) {
      return all;
    }
    List<PciAddress> named =
        CardSelection.of(
                all.stream().map(Probe::card).toList(),
                Leasing.gpus(List.of(selector.get()), console.environment()),
                Optional.empty())
            .candidates();
    return all.stream().filter(probe -> named.contains(probe.card().address())).toList();
  }

  Probe chosenCard() {
    return cards().stream()
        .min(
            Order.by(
                probe -> probe.card().refusal().isPresent() ? 2 : probe.card().isApu() ? 1 : 0))
        .orElseThrow();
  }

  static Sample sample(Probe probe) {
    Card card = probe.card();
    try {
      Optional<String> obstacle = card.refusal().or(() -> probe.whyAway(List.of()));
      if (obstacle.isPresent()) {
        throw new Undecided(obstacle.get());
      }
      return probe.sample(Effect.Purpose.SURVEY, List.of());
    } catch (Undecided e) {
      throw new Failure(card.label() + " cannot be read: " + e.why().reason(), e);
    }
  }

  Path newFolder(FolderMaker usual) throws IOException {
    Optional<Path> named = settings.arguments().path(OUTPUT);
    if (named.filter(Files::exists).isPresent()) {
      throw new Failure(named.get() + " exists. Name a new folder.");
    }
    return named.isPresent() ? Files.createDirectories(named.get()) : usual.make();
  }

  /**
   * Starts a benchmark. Its private daemon knows nothing of the usual daemon's leases, so the usual
   * one must have none.
   */
  Bench bench(Path folder) {
    Dialer usual = Leasing.dialer(settings);
    Optional<Connection> connection = usual.dial();
    connection.ifPresent(Connection::close);
    if (connection.isPresent() && !usual.status().items("leases").isEmpty()) {
      throw new Failure(
          "the daemon has leases, with which a benchmark would collide. See `gpuward status`.");
    }
    return new Bench(Release.launcher(), folder, console.environment());
  }

  List<String> daemonOptions(Probe probe, String... more) {
    var options =
        new ArrayList<>(
            List.of(
                "--gpu-backend",
                probe.card().vendor().toString(),
                GPU.name(),
                probe.card().address().toString()));
    settings
        .arguments()
        .path(Target.ROOT)
        .ifPresent(root -> options.addAll(List.of("--root", root.toAbsolutePath().toString())));
    options.addAll(List.of(more));
    return options;
  }

  JsonObject report(Probe probe) {
    Host sys = new DaemonOptions(settings).sys();
    String module = probe.card().vendor() == Vendor.AMD ? "amdgpu" : "nvidia";
    return JsonObject.report()
        .put("card", probe.card().address())
        .put("name", probe.card().name())
        .put("backend", probe.card().vendor())
        .put(
            "driver",
            module
                + sys.text(HostPath.of("/sys/module/" + module + "/version"))
                    .ifKnown()
                    .map(version -> " " + version)
                    .orElse(""))
        .put("kernel", System.getProperty("os.version"));
  }
}
