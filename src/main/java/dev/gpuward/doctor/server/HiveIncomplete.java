package dev.gpuward.doctor.server;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/**
 * Bridges and baseboards join 2, 4 or 8 GPUs. Hives of unlike sizes, or a card with no bridge
 * beside whole hives, may be how the machine was built.
 */
final class HiveIncomplete extends Rule {
  HiveIncomplete() {
    super(
        new RuleInfo(
                "xgmi-hive-incomplete", RuleInfo.Area.GPU, "A GPU is missing from its XGMI hive")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .holdsWhen(
                "Like cards are all up, and a hive of theirs has a size that no bridge has, or one is alone in a hive beside a larger one. A card in no hive beside whole hives is only a hint.")
            .mendedBy("Power the machine off fully; then reseat the bridge or the module."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(Peers.of(machine), cards -> judge(machine, cards));
  }

  private static List<Fault> judge(Machine machine, List<AmdCard> cards) throws Undecided {
    List<List<AmdCard>> hives = Peers.split(cards, card -> card.board().hive());
    // A card that is down is reported by other rules.
    if (hives.isEmpty() || Listing.of(cards, "").any(card -> !card.isUp())) {
      return CLEAR;
    }
    List<AmdCard> outside = cards.stream().filter(card -> card.board().hive().isAbsent()).toList();
    boolean broken =
        hives.stream().anyMatch(hive -> Integer.bitCount(hive.size()) != 1)
            || (hives.getFirst().size() > 1 && hives.getLast().size() == 1);
    if (!broken && outside.isEmpty()) {
      return CLEAR;
    }
    // A card that could not be read may be the one that seems to be missing.
    machine.gpus().cards().filter(card -> card.deviceId().exists()).require();
    machine.gpus().kfd().gpuNodes().require();
    if (outside.isEmpty() && hives.size() == 1 && !machine.isOn(Platform.LINUX)) {
      throw new Undecided("a container may be shown only a part of a hive");
    }
    Fault fault =
        broken
            ? Fault.warning("A GPU is missing from its XGMI hive")
            : Fault.hint("Some GPUs are in an XGMI hive, and others like them are not");
    for (List<AmdCard> hive : hives) {
      fault.because(
          "A hive of " + hive.size() + ": " + Peers.addresses(hive),
          hive.getFirst().board().hive());
    }
    if (!outside.isEmpty()) {
      fault.because("In no hive: " + Peers.addresses(outside), outside.getFirst().board().hive());
    }
    return fault
        .remedy(
            "Work across GPUs falls back to PCIe. Power the machine off fully; if that does not help, reseat the bridge or the module.")
        .then("start it again")
        .found();
  }
}
