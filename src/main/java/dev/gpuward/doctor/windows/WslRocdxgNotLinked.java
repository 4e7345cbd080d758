package dev.gpuward.doctor.windows;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** The runtime loads ROCDXG by its bare name. */
final class WslRocdxgNotLinked extends Rule {

  WslRocdxgNotLinked() {
    super(
        new RuleInfo(
                "wsl-rocdxg-not-linked", RuleInfo.Area.DRIVER, "The loader does not find ROCDXG")
            .alsoCalled("fix-wsl-4-rocdxg-not-linked")
            .on(Platform.WSL)
            .clearWithoutGpuOf(AMD)
            .causedBy("wsl-no-dxg")
            .holdsWhen(
                "librocdxg is on disk outside the wheels, the loader does not find it, and rocminfo lists no GPU.")
            .mendedBy("List its folder in /etc/ld.so.conf.d, and run ldconfig."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Fact<HostPath> library = machine.wsl().rocdxgInRocm();
    if (WindowsChecks.runtimeWorks(machine)
        || !library.exists()
        || machine.wsl().rocdxgLinked().exists()) {
      return CLEAR;
    }
    return Fault.error("ROCDXG is installed, but the runtime cannot find it")
        .because("It lies in none of the loader's folders", library)
        .remedy(
            "Tell the loader where it is:",
            new RootCommands(machine).addLibraryFolder(library.require().parent(), "rocdxg"))
        .found();
  }
}
