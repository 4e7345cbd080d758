package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.base.Numbers;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.KernelMessages;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** Compute needs atomic operations, which chipset slots and risers often do not pass. */
final class PcieAtomics extends Rule {

  PcieAtomics() {
    super(
        new RuleInfo("pcie-atomics", RuleInfo.Area.GPU, "The GPU's slot lacks PCIe atomics")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy("gpu-unsupported")
            .holdsWhen(
                "A GPU is not up, and the kernel log says that it was skipped because PCI rejects atomics.")
            .mendedBy("Use a slot that is wired to the CPU; for some cards, newer firmware."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<AmdCard> cards =
        machine.amd().down().filter(card -> !refusals(machine, card).isEmpty());
    if (cards.isEmpty()) {
      return CLEAR;
    }
    Listing<String> lines = refusals(machine, cards.seen().getFirst());
    Fault fault =
        Fault.error("The slot of " + named(cards) + " does not pass PCIe atomics")
            .quoting(lines)
            .remedy(
                "Move the card to a slot that is wired to the CPU, usually the top one, with no riser.");
    if (lines.any(KernelMessages.Meaning.NO_ATOMICS_UNTIL_UPDATE::isIn)) {
      var admin = new RootCommands(machine);
      fault.remedy(
          "Or update the firmware, as newer firmware for this card does without them:",
          admin.updateFirmware(),
          admin.rebuildInitramfs());
    }
    return fault.then("reboot").found();
  }

  private static Listing<String> refusals(Machine machine, AmdCard card) throws Undecided {
    Optional<Long> id = Optional.of((long) card.deviceId().require());
    return machine
        .driver()
        .log()
        .filter(
            line ->
                KernelMessages.Meaning.NO_ATOMICS.subjectIn(line).flatMap(Numbers::hex).equals(id));
  }
}
