package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.host.HostPath;
import dev.gpuward.lease.bench.Allocation;
import dev.gpuward.lease.bench.Bench;
import dev.gpuward.lease.core.Sample;
import dev.gpuward.lease.probe.Probe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** gpuward bench allocation. */
record AllocationCheck(BenchSetup setup, Console console) {

  int read(boolean asJson) {
    Screen screen =
        console
            .screen()
            .line(
                "Nothing was allocated. --allow-allocation hands 64 MiB from one child to another.");
    var cards = new ArrayList<JsonObject>();
    int exit = Command.FINE;
    for (Probe probe : setup.cards()) {
      cards.add(
          new JsonObject().put("pci", probe.card().address()).put("label", probe.card().label()));
      try {
        Sample sample = BenchSetup.sample(probe);
        cards.getLast().put("error", Optional.empty()).put("sample", json(sample));
        screen.line(
            "  "
                + probe.card().label()
                + ": "
                + sample.used()
                + " used, "
                + sample.unattributed()
                + " of it unattributed");
        new TreeMap<>(sample.users())
            .forEach(
                (process, user) ->
                    screen.line(
                        "    "
                            + user.program()
                            + " (pid "
                            + process.pid()
                            + ") holds "
                            + user.bytes()));
      } catch (Failure e) {
        cards
            .getLast()
            .put("error", String.valueOf(e.getMessage()))
            .put("sample", Optional.empty());
        screen.line("  " + e.getMessage());
        exit = Command.FOUND_FAULT;
      }
    }
    console
        .out()
        .print(asJson ? JsonObject.report().put("allocated", false).put("cards", cards) : screen);
    return exit;
  }

  int allocate(boolean asJson) throws IOException {
    if (!console.environment().getOrDefault("CI", "").isEmpty()) {
      throw new Failure("--allow-allocation is refused where the variable CI is set");
    }
    Probe probe = setup.chosenCard();
    Sample before = BenchSetup.sample(probe);
    Path folder =
        setup.newFolder(() -> Files.createTempDirectory(Path.of(""), "gpuward-allocation-"));
    var shown = new ArrayList<String>();
    Optional<String> failure = Optional.empty();
    Optional<Sample> after = Optional.empty();
    try {
      handOver(probe, before, folder, shown::add);
    } catch (Failure | IOException e) {
      failure = Optional.of(String.valueOf(e.getMessage()));
    }
    try {
      after = Optional.of(BenchSetup.sample(probe));
    } catch (Failure e) {
      failure = failure.or(() -> Optional.ofNullable(e.getMessage()));
    }
    JsonObject report =
        setup
            .report(probe)
            .put("allocated", true)
            .put("passed", failure.isEmpty())
            .put("failure", failure)
            .put("shown", shown)
            .put("before", json(before))
            .put("after", after.map(AllocationCheck::json));
    Path file = Files.writeString(folder.resolve("report.json"), report.toString());
    Screen screen =
        console
            .screen()
            .headline(
                failure.isEmpty() ? Screen.Tone.GOOD : Screen.Tone.BAD,
                failure
                        .map(why -> "The check failed: " + why)
                        .orElse("Leasing works on " + probe.card().label())
                    + ".");
    shown.forEach(line -> screen.line("  " + screen.mark("✓", "+") + " " + line));
    console.out().print(asJson ? report : screen.line("The report is " + file));
    return failure.isEmpty() ? Command.FINE : Command.FOUND_FAULT;
  }

  private void handOver(Probe probe, Sample before, Path folder, Consumer<String> shown)
      throws IOException {
    Optional<HostPath> node =
        new Inventory(new DaemonOptions(setup.settings()).sys())
            .cards()
            .find(card -> card.address().equals(probe.card().address()))
            .flatMap(card -> card.renderNodes().findAny())
            .ifKnown();
    var allocation = new Allocation(probe.card(), node);
    Optional<String> obstacle = allocation.obstacle(before);
    if (obstacle.isPresent()) {
      throw new Failure(obstacle.get());
    }
    try (Bench bench = setup.bench(folder)) {
      allocation.handOver(bench.serve(setup.daemonOptions(probe)), shown);
    }
    if (probe.card().isApu()) {
      try (Bench bench = setup.bench(Files.createDirectory(folder.resolve("floor")))) {
        allocation.meetRamFloor(
            bench.serve(setup.daemonOptions(probe, "--apu-ram-floor", "1000T")), shown);
      }
    }
  }

  private static JsonObject json(Sample sample) {
    return new JsonObject()
        .put("vram_used_bytes", sample.used().vram())
        .put("vram_unattributed_bytes", sample.unattributed().vram())
        .put(
            "clients",
            new TreeMap<>(sample.users())
                .entrySet().stream()
                    .map(
                        user ->
                            new JsonObject()
                                .put("pid", user.getKey().pid())
                                .put("program", user.getValue().program())
                                .put("vram_bytes", user.getValue().bytes().vram())
                                .put(
                                    "gtt_bytes",
                                    sample.total().gtt() > 0
                                        ? Optional.of(user.getValue().bytes().gtt())
                                        : Optional.empty()))
                    .toList());
  }
}
