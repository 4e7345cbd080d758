package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.doctor.remedy.Wheels;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Rocm;
import dev.gpuward.software.Stack;
import dev.gpuward.system.Kernel;
import dev.gpuward.system.Platform;
import java.util.List;

/** The fixes for Strix Halo changed both the kernel and ROCm, and each needs the other's half. */
final class ApuRuntimeKernel extends Rule {

  ApuRuntimeKernel() {
    super(
        new Entry(
                "apu-runtime-kernel",
                Entry.Area.SOFTWARE,
                "ROCm and the kernel do not match on Strix Halo")
            .alsoCalled("fix-3-rocm-kernel")
            .on(Platform.LINUX, Platform.CONTAINER)
            .with(NEEDS_AMD_GPU)
            .causedBy(Entry.ANY_ERROR, "kernel-too-old")
            .holdsWhen(
                "gfx1151 is up on the kernel's own driver. The kernel has the fixes and a stack is ROCm 7.1 or older, 7.9 or 7.10; or (a warning) it lacks them and a stack is ROCm 7.2.")
            .mendedBy(
                "Use kernel 6.18.4 or later with ROCm 7.2, or 7.11 and later, in wheels and applications too."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    if (!machine.amd().cards().any(card -> card.gfx().need().isStrixHalo() && card.isUp())
        || machine.driver().dkmsVersion().exists()) {
      return CLEAR;
    }
    // A distribution patches its own ROCm to fit its kernel.
    return each(
        machine
            .software()
            .distinctStacks()
            .filter(stack -> stack.system().filter(Rocm::isFromDistribution).isEmpty()),
        stack -> judge(machine, stack));
  }

  private static List<Fault> judge(Machine machine, Stack stack) throws Undecided {
    Kernel kernel = machine.kernel();
    Version rocm = stack.version().need();
    String pair =
        stack
            + (stack.kind() == Stack.Kind.SYSTEM ? " is installed" : " runs on ROCm " + rocm)
            + ", and the kernel is "
            + kernel.release().need();
    if (KernelFloors.isFixed(kernel)
        && (rocm.isBelow(7, 2) || rocm.isIn(7, 9) || rocm.isIn(7, 10))) {
      Fault fault =
          Fault.error("This ROCm is too old for this kernel on Strix Halo")
              .because(pair, stack.version());
      return (stack.kind() == Stack.Kind.TORCH && stack.system().isEmpty()
              ? fault.remedy(new Wheels(machine).install("Install a current torch"))
              : fault.remedy(
                  "Update it to a release with ROCm 7.2, or 7.11 and later. Until there is one, use a Vulkan back end."))
          .found();
    }
    if (!KernelFloors.isFixed(kernel) && !kernel.isOem() && rocm.isIn(7, 2)) {
      return Fault.warning("ROCm 7.2 needs a newer kernel on Strix Halo")
          .because(pair, stack.version())
          .remedy(
              "Install kernel 6.18.4 or later (on Ubuntu, 6.17.0-19) on the host:",
              machine.isOn(Platform.LINUX) ? new Admin(machine).installNewerKernel() : "")
          .then("reboot")
          .found();
    }
    return CLEAR;
  }
}
