package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** Compute needs atomic operations, which chipset slots and risers often do not pass. */
final class PcieAtomics extends Rule {

  PcieAtomics() {
    super(
        new Entry("pcie-atomics", Entry.Area.GPU, "The GPU's slot lacks PCIe atomics")
            .on(Platform.LINUX)
            .with(NEEDS_AMD_GPU)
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
    // The two numbers are the firmware's version and the first that does without atomics.
    if (lines.any(line -> line.matches(".*atomics [1-9]\\d*<[1-9]\\d*.*"))) {
      var admin = new Admin(machine);
      fault.remedy(
          "Or update the firmware, as newer firmware for this card does without them:",
          admin.updateFirmware(),
          admin.rebuildInitramfs());
    }
    return fault.then("reboot").found();
  }

  private static Listing<String> refusals(Machine machine, AmdCard card) throws Undecided {
    String words =
        "skipped device 1002:"
            + Integer.toHexString(card.deviceId().need())
            + ", PCI rejects atomics";
    return machine.driver().log().filter(line -> line.contains(words));
  }
}
