package dev.gpuward.doctor.windows;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Installs;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** The host's driver is blamed last: from inside WSL it is the hardest part to see. */
final class WslHostDriver extends Rule {

  WslHostDriver() {
    super(
        new RuleInfo(
                "wsl-host-driver", RuleInfo.Area.DRIVER, "The Windows driver does not serve WSL")
            .alsoCalled("fix-wsl-6-host-driver-too-old")
            .on(Platform.WSL)
            .needsGpuOf(AMD)
            .causedBy(RuleInfo.ANY_ERROR)
            .holdsWhen(
                "Windows runs the GPU on its basic driver or reports an error code. It is a warning if Windows has the GPU and rocminfo lists none, with nothing else at fault.")
            .mendedBy("Install the current Adrenalin driver, and restart WSL."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Optional<Fault> fault = WindowsChecks.adapterFault(machine);
    if (fault.isPresent()) {
      return fault.get().remedy(WindowsChecks.updateWsl()).found();
    }
    if (!machine.rocminfo().is(report -> !report.listsGpu())) {
      return CLEAR;
    }
    return Fault.warning("ROCm sees no GPU, which points to the Windows driver")
        .because("Windows has " + named(machine.amd().all()), machine.amd().all())
        .because("rocminfo " + machine.rocminfo().require(), machine.rocminfo())
        .remedy(
            "On Windows, install the current Adrenalin driver from " + Installs.line("adrenalin"))
        .remedy(WindowsChecks.updateWsl())
        .found();
  }
}
