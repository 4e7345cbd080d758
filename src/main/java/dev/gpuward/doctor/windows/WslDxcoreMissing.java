package dev.gpuward.doctor.windows;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.Wsl;
import dev.gpuward.system.Platform;
import java.util.List;

/** Windows lends this library to each distribution, but not to containers. */
final class WslDxcoreMissing extends Rule {

  WslDxcoreMissing() {
    super(
        new RuleInfo(
                "wsl-dxcore-missing", RuleInfo.Area.DRIVER, "Windows' DXCore library is not found")
            .alsoCalled("fix-wsl-2-dxcore-missing")
            .on(Platform.WSL)
            .clearWithoutGpuOf(AMD)
            .causedBy("wsl-no-dxg")
            .holdsWhen("The loader finds no libdxcore.so.")
            .mendedBy("Mount it from /usr/lib/wsl/lib, or update WSL."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Wsl wsl = machine.wsl();
    if (wsl.dxcore().exists()) {
      return CLEAR;
    }
    Fault fault =
        Fault.error("The runtime cannot find libdxcore.so")
            .because(
                "It is in none of the loader's folders", machine.loader().cachedGpuLibraries());
    if (wsl.dxcoreOnDisk().isKnown()) {
      return fault
          .remedy(
              "Tell the loader where it is:",
              new RootCommands(machine).addLibraryFolder(Wsl.HOST_LIBRARIES, "wsl-gpu"))
          .found();
    }
    return (WindowsChecks.inContainer(machine)
            ? fault
                .remedy(
                    "Add this to `" + machine.containerRuntime() + " run`:",
                    "-v /usr/lib/wsl/lib/libdxcore.so:/usr/lib/libdxcore.so")
                .then("start the container anew")
            : fault.remedy(WindowsChecks.updateWsl()))
        .found();
  }
}
