package dev.gpuward.machine;

import dev.gpuward.gpu.DeviceNodes;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.amd.Rocminfo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.software.Stack;
import dev.gpuward.software.Targets;
import dev.gpuward.system.Platform;

/** Whether a stack can get to a GPU: it sees one, has code for it, and may open it. */
public final class Reach {
  private Reach() {}

  /** A GPU that it is known to reach. */
  public static Fact<Gpu> of(Machine machine, Stack stack) {
    return machine
        .amd()
        .visible(stack.environment())
        .find(gpu -> hasCode(machine, stack, gpu) && mayOpen(machine, stack));
  }

  private static boolean hasCode(Machine machine, Stack stack, Gpu gpu) throws Undecided {
    Targets targets = stack.targets();
    Gfx gfx = machine.amd().effectiveGfx(gpu, stack.environment()).need();
    return targets.has(gfx) || (targets.mayServe(gfx) && machine.rocminfo().is(Rocminfo::listsGpu));
  }

  private static boolean mayOpen(Machine machine, Stack stack) throws Undecided {
    if (machine.isOn(Platform.WINDOWS)) {
      return true;
    }
    if (machine.isOn(Platform.WSL)) {
      return machine.rocminfo().need().listsGpu();
    }
    DeviceNodes devices = machine.devices();
    if (stack.service().isEmpty()) {
      return devices.areOpenToPerson();
    }
    return devices.exist()
        && !stack
            .service()
            .get()
            .user(machine.accounts())
            .is(user -> !devices.closedTo(user).isEmpty());
  }
}
