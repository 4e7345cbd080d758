package dev.gpuward.gpu.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.ProcessMemory;
import dev.gpuward.gpu.Readings;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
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
                .filter(all -> all.gap().isEmpty() || !all.seen().isEmpty())
                .map(Listing::seen))
        .put("gpus", gpus.seen().stream().map(GpusJson::of).toList())
        .put("gpus_incomplete", gpus.gap().map(Gap::reason))
        .put(
            "processes",
            processes.seen().stream().map(process -> of(process, host, accounts)).toList())
        .put("processes_incomplete", processes.gap().map(Gap::reason));
  }

  private static JsonObject of(Gpu gpu) {
    Readings now = gpu.readings();
    return new JsonObject()
        .put("pci", gpu.pci().seen())
        .put("vendor", gpu.vendor())
        .put("name", gpu.name().seen())
        .put("gfx", gpu.gfx().seen())
        .put("card", gpu.card().seen())
        .put("driver", gpu.driver().seen())
        .put("integrated", gpu.integrated().seen())
        .put("partitions", gpu.partitions().seen())
        .put("asleep", now.asleep().seen())
        .put("vram_total_bytes", now.vram().total().seen())
        .put("vram_used_bytes", now.vram().used().seen())
        .put("gtt_total_bytes", now.gtt().total().seen())
        .put("gtt_used_bytes", now.gtt().used().seen())
        .put("busy_percent", now.busyPercent().seen())
        .put("temperature_celsius", now.celsius().seen())
        .put("power_watts", now.watts().seen());
  }

  private static JsonObject of(ProcessMemory process, Host host, Accounts accounts) {
    return new JsonObject()
        .put("pid", process.pid())
        .put("pci", process.pci())
        .put("vram_bytes", process.vram().seen())
        .put("gtt_bytes", process.gtt().seen())
        .put("program", process.program(host).seen())
        .put("user", process.uid(host).map(accounts::userName).seen());
  }
}
