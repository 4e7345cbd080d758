package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.HINT_IF_UNUSED;
import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** No driver or setting helps a GPU that ROCm has no code for. */
final class GpuUnsupported extends Rule {

  GpuUnsupported() {
    super(
        new Entry("gpu-unsupported", Entry.Area.GPU, "ROCm does not support this GPU")
            .alsoCalled("info-20-gpu-no-rocm-support")
            .with(NEEDS_AMD_GPU, HINT_IF_UNUSED)
            .holdsWhen(
                "Every AMD GPU is below gfx900 (on Windows, Vega APUs count too) and no stack has code for it. On WSL: every one is below gfx1100, and rocminfo lists none.")
            .mendedBy("Use a Vulkan back end. On WSL, use native Linux."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<Gpu> gpus = machine.amd().all();
    String targets = Text.and(gpus.collect(Gpu::gfx).distinct().seen());
    if (gpus.every(gpu -> isTooOld(machine, gpu))) {
      return Fault.error("No current ROCm release supports this GPU")
          .because(named(gpus) + " is " + targets, gpus.seen().getFirst().gfx())
          .remedy(
              "Use a program with a Vulkan back end, such as llama.cpp, Ollama or LM Studio. Those need no ROCm.")
          .found();
    }
    if (machine.isOn(Platform.WSL)
        && gpus.every(gpu -> gpu.gfx().need().major() < 11)
        && !machine.rocminfo().need().listsGpu()) {
      return Fault.error("ROCm on WSL does not support this GPU")
          .because(named(gpus) + " is " + targets + ", and WSL needs gfx1100 or later", gpus)
          .because("rocminfo " + machine.rocminfo().need(), machine.rocminfo())
          .remedy("Use native Linux, or a program with a Vulkan back end on Windows itself.")
          .found();
    }
    return CLEAR;
  }

  static boolean isTooOld(Machine machine, Gpu gpu) throws Undecided {
    Gfx gfx = gpu.gfx().need();
    boolean old =
        gfx.major() < 9 || (machine.isOn(Platform.WINDOWS) && gfx.isIn(9, 0) && gfx.isIntegrated());
    return old
        && !machine
            .software()
            .stacks()
            .any(
                stack ->
                    stack
                        .targets()
                        .has(machine.amd().effectiveGfx(gpu, stack.environment()).need()));
  }
}
