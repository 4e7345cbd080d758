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
import java.util.Optional;
import java.util.Set;

/** A card serves one driver at a time. */
final class GpuOtherDriver extends Rule {
  private static final Set<String> OTHERS = Set.of("vfio-pci", "pci-stub", "radeon");

  GpuOtherDriver() {
    super(
        new RuleInfo("gpu-other-driver", RuleInfo.Area.DRIVER, "Another driver holds the GPU")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy("gpu-unsupported")
            .holdsWhen("Every AMD GPU is bound to vfio-pci, pci-stub or radeon.")
            .mendedBy(
                "Stop the virtual machine and give the card back to amdgpu, or drop the option that reserves it."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<AmdCard> cards = machine.amd().cards();
    if (!cards.every(card -> card.driver().is(OTHERS::contains)) || cards.any(AmdCard::isUp)) {
      return CLEAR;
    }
    AmdCard card = cards.seen().getFirst();
    String driver = card.driver().require();
    var admin = new RootCommands(machine);
    Fault fault =
        Fault.error("The GPU is held by " + driver + ", not by amdgpu")
            .because(card.label() + " is bound to " + driver, card.driver());
    if (driver.equals("radeon")) {
      return fault
          .remedy(
              "radeon drives only cards that are too old for ROCm. Use a program with a Vulkan or OpenCL back end.")
          .found();
    }
    Optional<String> option =
        machine
            .kernel()
            .options()
            .find(word -> word.matches("(vfio.pci|pci.stub)\\.ids=.*"))
            .ifKnown();
    if (option.isPresent()) {
      return fault
          .remedy(
              "Stop reserving it for a virtual machine, by removing the kernel option "
                  + option.get()
                  + ":",
              admin.removeKernelOption(option.get()))
          .then("reboot")
          .found();
    }
    return fault
        .remedy(
            "Stop the virtual machine that uses it, and give it back:",
            admin.write(card.device().folder().resolve("driver/unbind"), card.address().toString()),
            admin.write(card.device().folder().resolve("driver_override"), "amdgpu"),
            admin.run("modprobe", "amdgpu"),
            admin.write("/sys/bus/pci/drivers_probe", card.address().toString()))
        .remedy(
            "If it is taken again at boot, delete the line with \"ids=\" in /etc/modprobe.d. Compute may need a reboot.")
        .found();
  }
}
