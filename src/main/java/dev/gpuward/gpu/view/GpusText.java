package dev.gpuward.gpu.view;

import dev.gpuward.base.Order;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.ProcessMemory;
import dev.gpuward.gpu.Readings;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.system.Accounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The GPUs and their users, for people. "?" is unknown, and "-" is something that a GPU lacks. */
public final class GpusText {

  /** An idle driver holds about this much. */
  private static final long WORTH_A_ROW = 256 * Sizes.MIB;

  private final Host host;
  private final Screen screen;

  public GpusText(Host host, Screen screen) {
    this.host = host;
    this.screen = screen;
  }

  public void print(Inventory inventory) {
    Listing<Gpu> gpus = inventory.all();
    if (gpus.seen().isEmpty()) {
      screen.line(
          gpus.whyIncomplete()
              .map(why -> "Cannot tell which GPUs there are: " + why.reason() + ".")
              .orElse(
                  "No GPU found: "
                      + gpus.source()
                      + " has no AMD or NVIDIA graphics or accelerator device."));
      screen.line("To see a sample machine: gpuward gpus --demo");
      return;
    }
    var table =
        new Table("CARD", "PCI", "NAME", "TARGET", "MEMORY", "GTT", "BUSY", "TEMP", "POWER")
            .alignRight("BUSY", "TEMP", "POWER");
    gpus.seen().forEach(gpu -> table.add(row(gpu)));
    table.print(screen);
    Listing<ProcessMemory> processes = inventory.processes();
    printUsers(gpus.seen(), processes.seen());
    gpus.whyIncomplete()
        .ifPresent(why -> screen.blank().prose(0, "There may be more GPUs: " + why.reason() + "."));
    processes
        .whyIncomplete()
        .ifPresent(
            why -> screen.blank().prose(0, "Some processes may be missing: " + why.reason() + "."));
  }

  private List<String> row(Gpu gpu) {
    Readings now = gpu.readings();
    String partitions =
        gpu.partitions().ifKnown().filter(count -> count > 1).map(count -> " x" + count).orElse("");
    String name =
        cell(gpu.name()) + (gpu.integrated().ifKnown().orElse(false) ? ", integrated" : "");
    var cells =
        new ArrayList<>(
            List.of(
                cell(gpu.card().map(number -> "card" + number)),
                cell(gpu.pci()),
                name,
                cell(gpu.gfx()) + partitions,
                bar(now.vram()) + amount(now.vram()),
                amount(now.gtt())));
    cells.addAll(
        now.asleep().ifKnown().orElse(false)
            ? List.of("asleep", "", "")
            : List.of(
                cell(now.busyPercent().map(percent -> percent + "%")),
                cell(now.celsius().map(celsius -> Math.round(celsius) + screen.mark(" °C", " C"))),
                cell(now.watts().map(watts -> Math.round(watts) + " W"))));
    return cells;
  }

  private String bar(Readings.Pool pool) {
    return pool.total()
        .ifKnown()
        .filter(total -> total > 0)
        .flatMap(total -> pool.used().ifKnown().map(used -> screen.bar(used, total) + "  "))
        .orElse("");
  }

  private static String amount(Readings.Pool pool) {
    return cell(
        pool.total()
            .map(
                total ->
                    pool.used()
                        .ifKnown()
                        .map(used -> Sizes.formatPart(used, total))
                        .orElse("? / " + Sizes.format(total))));
  }

  private void printUsers(List<Gpu> gpus, List<ProcessMemory> processes) {
    var accounts = new Accounts(host);
    Map<PciAddress, List<ProcessMemory>> byGpu =
        processes.stream().collect(Collectors.groupingBy(ProcessMemory::pci));
    var rows = new ArrayList<List<String>>();
    for (Gpu gpu : gpus) {
      String card =
          cell(gpu.card().map(number -> "card" + number).or(() -> gpu.pci().map(String::valueOf)));
      List<ProcessMemory> users =
          gpu.pci().ifKnown().map(pci -> byGpu.getOrDefault(pci, List.of())).orElse(List.of());
      for (ProcessMemory user :
          users.stream()
              .sorted(Order.by(process -> -process.vram().ifKnown().orElse(0L)))
              .toList()) {
        rows.add(
            List.of(
                Integer.toString(user.pid()),
                cell(user.uid(host).expected().map(accounts::userName)),
                card,
                cell(user.vram().map(Sizes::format)),
                cell(user.gtt().map(Sizes::format)),
                cell(user.program(host).expected())));
      }
      if (users.stream().allMatch(user -> user.vram().isKnown())) {
        long listed =
            users.stream()
                .flatMap(user -> user.vram().ifKnown().stream())
                .mapToLong(Long::longValue)
                .sum();
        gpu.readings()
            .vram()
            .used()
            .ifKnown()
            .map(used -> used - listed)
            .filter(rest -> rest >= WORTH_A_ROW)
            .ifPresent(
                rest ->
                    rows.add(
                        List.of(
                            "?",
                            "",
                            card,
                            Sizes.format(rest),
                            "",
                            "the driver, shared buffers, and processes not seen")));
      }
    }
    if (!rows.isEmpty()) {
      var table =
          new Table("PID", "USER", "CARD", "MEMORY", "GTT", "PROGRAM")
              .alignRight("PID", "MEMORY", "GTT");
      rows.forEach(table::add);
      table.print(screen.blank());
    }
  }

  private static String cell(Fact<?> fact) {
    return fact.ifKnown().map(String::valueOf).orElse(fact.isAbsent() ? "-" : "?");
  }
}
