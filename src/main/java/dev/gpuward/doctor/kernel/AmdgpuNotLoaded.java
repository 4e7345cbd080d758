package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.Driver;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** What is left when nothing above explains the missing driver. Cloud kernels leave it out. */
final class AmdgpuNotLoaded extends Rule {

  AmdgpuNotLoaded() {
    super(
        new RuleInfo("amdgpu-not-loaded", RuleInfo.Area.DRIVER, "The driver is not loaded")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy(RuleInfo.ANY_ABOVE)
            .holdsWhen("There is an AMD GPU and no /sys/module/amdgpu.")
            .mendedBy(
                "Load it with modprobe; if this kernel lacks it, install the kernel's extra modules."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Driver driver = machine.driver();
    if (driver.loaded().exists()) {
      return CLEAR;
    }
    var admin = new RootCommands(machine);
    Fault fault =
        Fault.error("The amdgpu driver is not loaded")
            .because(
                "It is missing, and " + named(machine.amd().cards()) + " cannot work without it",
                driver.loaded());
    if (driver.installed().ifKnown().filter(installed -> !installed).isPresent()) {
      String release = machine.kernel().release().require();
      fault
          .because("Kernel " + release + " came without it", driver.installed())
          .remedy(
              "Install the kernel's full set of modules:",
              admin.install("kernel-modules", release));
    }
    return fault.remedy("Load the driver:", admin.run("modprobe", "amdgpu")).found();
  }
}
