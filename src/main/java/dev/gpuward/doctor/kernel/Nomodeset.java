package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** Installers and remote consoles add this option, and it stays. */
final class Nomodeset extends Rule {

  Nomodeset() {
    super(
        new RuleInfo("nomodeset", RuleInfo.Area.DRIVER, "A kernel option turns the driver off")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy(RuleInfo.ANY_ABOVE)
            .holdsWhen(
                "No GPU is up, and the kernel was started with nomodeset or amdgpu.modeset=0.")
            .mendedBy("Remove the option, and reboot."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Fact<String> option =
        machine.kernel().options().find(word -> word.matches("nomodeset(=.*)?|amdgpu\\.modeset=0"));
    if (machine.gpus().cards().find(AmdCard::isUp).isKnown()
        || !option.exists()
        || machine.gpus().cards().any(AmdCard::isUp)) {
      return CLEAR;
    }
    return Fault.error("The kernel option " + option.require() + " keeps amdgpu from starting")
        .because("The kernel was started with " + option.require(), option)
        .remedy(
            "Remove it from the kernel's options:",
            new RootCommands(machine).removeKernelOption(option.require()))
        .then("reboot")
        .found();
  }
}
