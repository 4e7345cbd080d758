package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** What is left when nothing above explains a GPU that the driver did not bring up. */
final class GpuInitFailed extends Rule {

  GpuInitFailed() {
    super(
        new RuleInfo("gpu-init-failed", RuleInfo.Area.DRIVER, "The driver could not start the GPU")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy(RuleInfo.ANY_ABOVE)
            .holdsWhen(
                "amdgpu is loaded, and a supported AMD GPU that no other driver holds is not up.")
            .mendedBy(
                "Power the machine off fully; then match the driver's and the firmware's versions."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<AmdCard> cards =
        machine
            .amd()
            .down()
            .filter(
                card ->
                    !card.driver().is(name -> !name.equals("amdgpu"))
                        && !GpuUnsupported.isTooOld(machine, card));
    if (cards.isEmpty() || !machine.driver().loaded().exists()) {
      return CLEAR;
    }
    AmdCard card = cards.seen().getFirst();
    var admin = new RootCommands(machine);
    Fault fault =
        Fault.error("The driver could not start " + named(cards))
            .because(
                "amdgpu is loaded, and offers no compute node for " + card.address(), card.nodes())
            .quoting(
                machine.driver().log(card).filter(line -> line.matches("(?i).*(error|fail).*")));
    if (machine.gpus().kfd().present().isAbsent()) {
      fault.because(
          "There is no compute driver at all, so the kernel may lack CONFIG_HSA_AMD",
          machine.gpus().kfd().present());
    }
    return fault
        .remedy(
            "Power the machine off fully, since a reboot does not reset the card. If it fails again, update its firmware:",
            admin.updateFirmware(),
            admin.rebuildInitramfs())
        .then("start it again")
        .found();
  }
}
