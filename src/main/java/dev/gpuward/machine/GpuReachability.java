package dev.gpuward.machine;

import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.VendorGpus;
import dev.gpuward.host.Fact;
import dev.gpuward.software.SoftwareStack;
import dev.gpuward.system.Environment;

/** Whether a stack can get to a GPU: it sees one, has code for it, and may open it. */
public final class GpuReachability {
  private GpuReachability() {}

  /** A GPU that the stack is known to reach. */
  public static Fact<Gpu> of(Machine machine, SoftwareStack stack) {
    VendorGpus gpus = machine.gpusOf(stack.vendor());
    Environment environment = stack.environment();
    return gpus.visible(environment)
        .find(
            gpu ->
                gpus.runs(stack.targets().names(), gpu, environment)
                    && gpus.areOpenTo(environment));
  }
}
