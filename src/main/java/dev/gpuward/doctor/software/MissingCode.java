package dev.gpuward.doctor.software;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.Severity;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.SoftwareStack;
import dev.gpuward.system.Platform;

/** Whether a stack lacks code for its GPUs, for the two rules that turn on that. */
record MissingCode(Machine machine, SoftwareStack stack) {
  /** Windows and WSL give no order, so a filter cannot be followed there. */
  Listing<Gpu> gpus() {
    return machine.gpus().isUnderWindows()
        ? machine.amd().all()
        : machine.amd().visible(stack.environment());
  }

  Listing<Gfx> needed() {
    return gpus().collect(gpu -> machine.amd().effectiveGfx(gpu, stack.environment())).distinct();
  }

  boolean holds() throws Undecided {
    return needed().every(stack.targets()::lacks);
  }

  /** Whether the stack is a service's, and the shell's override would mend it. */
  boolean isMendedByShell() throws Undecided {
    return machine.isOn(Platform.LINUX)
        && stack.service().isPresent()
        && machine.amd().override(machine.session()).is(stack.targets()::has);
  }

  /** The fault is only a hint for a framework that falls back to Vulkan. */
  Fault fault(String title) throws Undecided {
    boolean fallsBack = stack.framework().fallsBackToVulkan();
    return new Fault(
            fallsBack ? Severity.HINT : Severity.ERROR,
            title + (fallsBack ? ", so it will use Vulkan" : ""))
        .because(
            Rule.named(gpus())
                + (gpus().seen().size() == 1 ? " needs " : " need ")
                + Text.and(needed().seen())
                + ", and "
                + stack
                + " has "
                + stack.targets(),
            stack.targets().names());
  }
}
