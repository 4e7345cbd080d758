package dev.gpuward.gpu.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.ProcessMemory;
import dev.gpuward.gpu.Readings;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Accounts;
import java.util.Optional;

/** The GPUs and their users, for programs. */
public final class GpusJson {
  private GpusJson() {}

  public static JsonObject of(Host host, Inventory inventory) {
    Listing<Gpu> gpus = inventory.all();
    Listing<ProcessMemory> processes = inventory.processes();
    var accounts = new Accounts(host);
    return JsonObject.report()
        .put(
            "architectures",
            Optional.of(inventory.kfd().architectures())
                .filter(all -> all.whyIncomplete().isEmpty() || !all.seen().isEmpty())
                .map(Listing::seen))
        .put("gpus", gpus.seen().stream().map(GpusJson::of).toList())
        .put("gpus_incomplete", gpus.whyIncomplete().map(UnknownReason::reason))
        .put(
            "processes",
            processes.seen().stream().map(process -> of(process, host, accounts)).toList())
        .put("processes_incomplete", processes.whyIncomplete().map(UnknownReason::reason));
  }

  private static JsonObject of(Gpu gpu) {
    Readings now = gpu.readings();
    return new JsonObject()
        .put("pci", gpu.pci().ifKnown())
        .put("vendor", gpu.vendor())
        .put("name", gpu.name().ifKnown())
        .put("gfx", gpu.gfx().ifKnown())
        .put("card", gpu.card().ifKnown())
        .put("driver", gpu.driver().ifKnown())
        .put("integrated", gpu.integrated().ifKnown())
        .put("partitions", gpu.partitions().ifKnown())
        .put("asleep", now.asleep().ifKnown())
        .put("vram_total_bytes", now.vram().total().ifKnown())
        .put("vram_used_bytes", now.vram().used().ifKnown())
        .put("gtt_total_bytes", now.gtt().total().ifKnown())
        .put("gtt_used_bytes", now.gtt().used().ifKnown())
        .put("busy_percent", now.busyPercent().ifKnown())
        .put("temperature_celsius", now.celsius().ifKnown())
        .put("power_watts", now.watts().ifKnown());
  }

  private static JsonObject of(ProcessMemory process, Host host, Accounts accounts) {
    return new JsonObject()
        .put("pid", process.pid())
        .put("pci", process.pci())
        .put("vram_bytes", process.vram().ifKnown())
        .put("gtt_bytes", process.gtt().ifKnown())
        .put("program", process.program(host).ifKnown())
        .put("user", process.uid(host).map(accounts::userName).ifKnown());
  }
}
