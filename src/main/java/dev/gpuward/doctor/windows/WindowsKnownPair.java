package dev.gpuward.doctor.windows;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Wheels;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Stack;
import dev.gpuward.system.Platform;
import java.util.List;

/** Some releases do not work together, and there "update the driver" is the wrong advice. */
final class WindowsKnownPair extends Rule {

  WindowsKnownPair() {
    super(
        new Entry(
                "windows-known-pair",
                Entry.Area.SOFTWARE,
                "These releases are known not to work together")
            .on(Platform.WINDOWS)
            .with(NEEDS_AMD_GPU)
            .causedBy("windows-driver")
            .holdsWhen(
                "A discrete gfx103x GPU has an application on ROCm 7.1 or 7.2; or Adrenalin 26.5.1 has a stack on ROCm 6; or Adrenalin 25.5 to 25.9 has ZLUDA.")
            .mendedBy(
                "In that order: a runtime of 7.14, or Vulkan; Adrenalin 26.3.1; Adrenalin 25.3."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<Stack> stacks = machine.software().stacks();
    Fact<Gpu> rdna2 =
        machine.amd().all().find(gpu -> gpu.gfx().need().isIn(10, 3) && !gpu.integrated().need());
    Fact<Stack> blind =
        stacks.find(
            stack ->
                stack.kind() != Stack.Kind.SYSTEM
                    && (stack.version().need().isIn(7, 1) || stack.version().need().isIn(7, 2)));
    if (rdna2.exists() && blind.exists()) {
      Fault fault =
          Fault.warning(
                  "HIP "
                      + blind.need().version().need()
                      + " on Windows does not list "
                      + rdna2.need().label())
              .because(blind.need() + " runs on that release", blind.need().version());
      return (blind.need().kind() == Stack.Kind.TORCH
              ? fault.remedy(new Wheels(machine).install("Install a torch on ROCm 7.14 or later"))
              : fault.remedy(
                  "Use its Vulkan back end, or a release of it on ROCm 7.14 or later. A newer driver does not help."))
          .found();
    }
    Fact<Stack> old = stacks.find(stack -> stack.version().need().major() == 6);
    if (old.exists() && machine.windows().adrenalin().need().compareTo(Version.of(26, 5, 1)) == 0) {
      return goBack(machine, old.need().toString(), "26.3.1");
    }
    if (!machine.software().signsOfZluda().isEmpty()
        && machine
            .windows()
            .adrenalin()
            .is(release -> release.isAtLeast(25, 5) && release.isBelow(25, 10))) {
      return goBack(machine, "ZLUDA", "25.3");
    }
    return CLEAR;
  }

  private static List<Fault> goBack(Machine machine, String software, String release)
      throws Undecided {
    Fact<Version> adrenalin = machine.windows().adrenalin();
    return Fault.warning("This Adrenalin release is known to break " + software)
        .because("The driver is Adrenalin " + adrenalin.need(), adrenalin)
        .remedy(
            "Go back to Adrenalin "
                + release
                + ", under \"Previous drivers\" at "
                + Signs.DRIVER_PAGE)
        .then("reboot")
        .found();
  }
}
