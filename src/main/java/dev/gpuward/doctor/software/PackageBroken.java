package dev.gpuward.doctor.software;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Packages;
import java.util.List;
import java.util.Set;

/** A half-installed package blocks every later use of apt. */
final class PackageBroken extends Rule {
  private static final Set<String> UNFINISHED =
      Set.of("half-configured", "half-installed", "unpacked");

  PackageBroken() {
    super(
        new RuleInfo("package-broken", RuleInfo.Area.SOFTWARE, "An AMD package is half installed")
            .alsoCalled("fix-12-installer")
            .notOnWindows()
            .causedBy("dkms-not-built")
            .holdsWhen(
                "dpkg has an amdgpu, rocm, hip or hsa package that is half configured, half installed or only unpacked.")
            .mendedBy(
                "Finish with dpkg --configure -a, after removing any kernel for which the driver does not build."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<Packages.Installed> broken =
        machine.packages().installed().filter(found -> UNFINISHED.contains(found.state()));
    if (broken.isEmpty()) {
      return CLEAR;
    }
    Fault fault =
        Fault.warning("The installation of AMD's packages did not finish")
            .because("dpkg has " + Text.and(broken.seen().stream().limit(3).toList()), broken)
            .remedy("Finish it:", new RootCommands(machine).run("dpkg", "--configure", "-a"));
    if (broken.any(found -> found.name().equals("amdgpu-dkms"))) {
      fault.remedy(
          "If that names a kernel for which the driver does not build, and it is not the one that you run, remove that kernel and try again.");
    }
    return fault.found();
  }
}
