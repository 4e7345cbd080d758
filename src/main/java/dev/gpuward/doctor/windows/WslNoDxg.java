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

/** WSL reaches the GPU only through /dev/dxg, so nothing works without it. */
final class WslNoDxg extends Rule {

  WslNoDxg() {
    super(
        new RuleInfo("wsl-no-dxg", RuleInfo.Area.ACCESS, "WSL has no GPU device")
            .alsoCalled("fix-wsl-1-gpu-not-exposed")
            .on(Platform.WSL)
            .clearWithoutGpuOf(AMD)
            .holdsWhen("There is no /dev/dxg.")
            .mendedBy("In a container, pass /dev/dxg; else update WSL and the host's driver."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    if (machine.wsl().dxg().exists()) {
      return CLEAR;
    }
    Fault fault =
        Fault.error(
                WindowsChecks.inContainer(machine)
                    ? "This container was not given the GPU"
                    : "WSL offers no GPU")
            .because("/dev/dxg is missing", machine.wsl().dxg());
    return (WindowsChecks.inContainer(machine)
            ? fault
                .remedy(
                    "Add this to `" + machine.containerRuntime() + " run`:", "--device /dev/dxg")
                .then("start the container anew")
            : fault
                .remedy(
                    "On Windows, install the current Adrenalin driver from "
                        + Installs.line("adrenalin"))
                .remedy(WindowsChecks.updateWsl()))
        .found();
  }
}
