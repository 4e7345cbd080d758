package dev.gpuward.fleet.slurm;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.host.Host;
import dev.gpuward.host.Undecided;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;

/** Lines for gres.conf: one for each device that the runtime offers, in the runtime's order. */
public final class Gres {
  private Gres() {}

  /** A part of the list would pass for the whole, so anything unknown is a {@link Failure}. */
  public static String of(Host host, Optional<NodeName> node) {
    try {
      return lines(new Inventory(host), node.map(name -> "NodeName=" + name + " ").orElse(""));
    } catch (Undecided undecided) {
      throw new Failure("cannot list the GPUs: " + undecided.why().reason(), undecided);
    }
  }

  private static String lines(Inventory inventory, String start) throws Undecided {
    var lines = new TreeMap<Integer, String>();
    var counts = new LinkedHashMap<String, Integer>();
    var notes = new StringBuilder();
    for (Gpu gpu : inventory.forCompute().require()) {
      if (!(gpu instanceof AmdCard card) || !card.isUp()) {
        String why = gpu.vendor() == Vendor.AMD ? "it is not up" : "use AutoDetect=nvml for it";
        notes.append("# Left out: " + Text.safe(gpu.label()) + "; " + why + ".\n");
        continue;
      }
      String type = type(card);
      for (KfdNode device : card.nodes().require()) {
        counts.merge(type, 1, Integer::sum);
        lines.put(
            device.index(),
            start
                + "Name=gpu Type="
                + type
                + " File="
                + device.renderNode().require()
                + " Flags=amd_gpu_env\n");
      }
    }
    if (lines.isEmpty()) {
      throw new Failure(
          inventory.nvidia().seen().isEmpty()
              ? "no AMD GPU is up, integrated graphics aside, so there is nothing for gres.conf. `gpuward doctor` says why."
              : "no AMD GPU is up. For NVIDIA's, put AutoDetect=nvml in gres.conf.");
    }
    return "# In slurm.conf: GresTypes=gpu, and on the node's line Gres="
        + counts.entrySet().stream()
            .map(count -> "gpu:" + count.getKey() + ":" + count.getValue())
            .collect(joining(","))
        + "\n"
        + notes
        + String.join("", lines.values());
  }

  /** Such as "mi300x". A partition must not pass for a whole card, so it is "mi300x_cpx". */
  private static String type(AmdCard card) throws Undecided {
    String name = card.name().or(() -> card.gfx().map(String::valueOf)).require();
    if (card.nodes().require().size() > 1) {
      name += " " + card.board().partitionMode("compute").optional().orElse("partition");
    }
    return name.toLowerCase(Locale.ROOT)
        .replaceFirst("^(radeon |instinct )+(?=.*\\d)", "")
        .replaceAll("[^a-z0-9]+", "_")
        .replaceAll("^_|_$", "");
  }
}
