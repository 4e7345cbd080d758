package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.KernelMessages;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** Some firmware is optional, so a failed load counts only on a GPU that is down. */
final class FirmwareMissing extends Rule {

  FirmwareMissing() {
    super(
        new RuleInfo("firmware-missing", RuleInfo.Area.DRIVER, "The GPU's firmware is missing")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy("gpu-unsupported")
            .holdsWhen(
                "A GPU is not up, and the kernel log has a failed firmware load at its address.")
            .mendedBy("Install or update the firmware package, and rebuild the initramfs."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<AmdCard> cards =
        machine.amd().down().filter(card -> !failures(machine, card).isEmpty());
    if (cards.isEmpty()) {
      return CLEAR;
    }
    Listing<String> lines = failures(machine, cards.seen().getFirst());
    Fact<HostPath> onDisk =
        machine
            .driver()
            .firmware(
                KernelMessages.Meaning.FIRMWARE_MISSING
                    .subjectIn(lines.seen().getLast())
                    .orElseThrow());
    var admin = new RootCommands(machine);
    Fault fault = Fault.error("The driver found no firmware for " + named(cards)).quoting(lines);
    if (onDisk.isKnown()) {
      fault
          .because("The file is on disk, so the boot image lacks it", onDisk.require())
          .remedy("Rebuild the boot image:", admin.rebuildInitramfs());
    } else {
      fault.remedy(
          "Install or update the firmware, and put it in the boot image:",
          admin.installFirmware(),
          admin.rebuildInitramfs());
    }
    return fault.then("reboot").found();
  }

  private static Listing<String> failures(Machine machine, AmdCard card) {
    return machine
        .driver()
        .log(card)
        .filter(line -> KernelMessages.Meaning.FIRMWARE_MISSING.subjectIn(line).isPresent());
  }
}
