package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** linux-firmware 20251125 makes compute on gfx115x fault and hang. */
final class FirmwareKnownBad extends Rule {
  private static final long BAD_SCHEDULER = 0x83;

  FirmwareKnownBad() {
    super(
        new Entry("firmware-known-bad", Entry.Area.DRIVER, "The GPU's firmware has a known fault")
            .on(Platform.LINUX)
            .with(NEEDS_AMD_GPU)
            .holdsWhen("A gfx115x GPU runs MES firmware 0x83, from linux-firmware 20251125.")
            .mendedBy("Move to a later release or back to 20251111, and rebuild the initramfs."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Fact<AmdCard> card =
        machine
            .amd()
            .cards()
            .find(
                found ->
                    found.gfx().need().isIn(11, 5)
                        && found.schedulerFirmware().is(version -> version == BAD_SCHEDULER));
    if (!card.exists()) {
      return CLEAR;
    }
    var admin = new Admin(machine);
    return Fault.error("This release of the GPU's firmware breaks compute")
        .because(
            card.need().label() + " runs MES firmware 0x83, from linux-firmware 20251125",
            card.need().schedulerFirmware())
        .remedy(
            "Move to a later release (or back to 20251111), in the boot image too:",
            admin.updateFirmware(),
            admin.rebuildInitramfs())
        .then("reboot")
        .found();
  }
}
