package dev.gpuward.doctor.windows;

import static dev.gpuward.gpu.Vendor.AMD;
import static dev.gpuward.knowledge.Floor.Name.UBUNTU_ON_WSL;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Installs;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Distribution;
import dev.gpuward.system.Platform;
import java.util.List;

/** The library says what it needs, which is surer than a distribution's number. */
final class WslDistroOld extends Rule {

  WslDistroOld() {
    super(
        new RuleInfo(
                "wsl-distro-old",
                RuleInfo.Area.SOFTWARE,
                "The distribution is too old for ROCm on WSL")
            .alsoCalled("fix-wsl-5-distro-too-old")
            .on(Platform.WSL)
            .clearWithoutGpuOf(AMD)
            .causedBy("wsl-no-dxg")
            .holdsWhen(
                () ->
                    "ROCDXG needs a newer glibc than the machine has, or it is Ubuntu below "
                        + UBUNTU_ON_WSL.floor()
                        + "; and rocminfo lists no GPU.")
            .mendedBy("Use a newer distribution, or build ROCDXG here."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    if (WindowsChecks.runtimeWorks(machine)) {
      return CLEAR;
    }
    Fault fault = Fault.error("This distribution is too old for ROCm on WSL");
    Fact<Distribution> old =
        machine
            .distribution()
            .filter(
                known ->
                    known.id().equals("ubuntu")
                        && known
                            .version()
                            .filter(version -> !UBUNTU_ON_WSL.floor().isMetBy(version))
                            .isPresent());
    Fact<Version> needed = machine.wsl().rocdxg().flatMap(machine.libraries()::highestGlibc);
    if (old.isKnown()) {
      fault.because(
          "It is " + old.require() + ", and ROCm needs " + UBUNTU_ON_WSL.floor().orLater(), old);
    } else if (needed.is(version -> version.compareTo(machine.libraries().glibc().require()) > 0)) {
      fault
          .because("ROCDXG needs glibc " + needed.require(), needed)
          .because(
              "The machine has " + machine.libraries().glibc().require(),
              machine.libraries().glibc());
    } else if (!old.exists()) {
      return CLEAR;
    }
    return fault
        .remedy(
            "Build ROCDXG from source here, or, on Windows, install a newer distribution:",
            "wsl --install " + Installs.line("wsl-distribution"))
        .found();
  }
}
