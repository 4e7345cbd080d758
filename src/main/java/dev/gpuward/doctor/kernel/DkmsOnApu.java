package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;
import static dev.gpuward.knowledge.TargetFacts.Property.KERNEL_DRIVER_ONLY;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.Severity;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.Rocminfo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** AMD supports its Ryzen AI APUs only on the kernel's own driver. */
final class DkmsOnApu extends Rule {

  DkmsOnApu() {
    super(
        new RuleInfo(
                "dkms-on-apu", RuleInfo.Area.DRIVER, "AMD's packaged driver runs a Ryzen AI APU")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .holdsWhen(
                () ->
                    "Every AMD GPU is "
                        + Knowledge.current().targets().describe(KERNEL_DRIVER_ONLY)
                        + ", and the loaded driver is from DKMS. It is an error if rocminfo fails, else a warning.")
            .mendedBy("Remove amdgpu-dkms and its firmware package, and use a recent kernel."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Fact<String> version = machine.driver().dkmsVersion();
    if (!machine.amd().present().every(gpu -> gpu.gfx().require().has(KERNEL_DRIVER_ONLY))
        || !version.exists()) {
      return CLEAR;
    }
    Optional<Rocminfo> failure =
        machine.rocminfo().ifKnown().filter(report -> report.complaint().isPresent());
    var admin = new RootCommands(machine);
    var fault =
        new Fault(
                failure.isPresent() ? Severity.ERROR : Severity.WARNING,
                "amdgpu-dkms does not suit this APU")
            .because(
                "The driver is amdgpu "
                    + version.require()
                    + " from DKMS, and "
                    + named(machine.amd().all())
                    + " needs the kernel's own",
                version);
    failure.ifPresent(report -> fault.because("rocminfo " + report, machine.rocminfo()));
    return fault
        .remedy(
            "Remove it, and use a recent kernel:",
            admin.remove("amdgpu-dkms", "amdgpu-dkms-firmware"),
            admin.installNewerKernel())
        .then("reboot")
        .found();
  }
}
