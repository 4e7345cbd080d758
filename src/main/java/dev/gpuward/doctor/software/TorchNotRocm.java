package dev.gpuward.doctor.software;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.Severity;
import dev.gpuward.doctor.remedy.Wheels;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.Reach;
import dev.gpuward.software.Stack;
import dev.gpuward.software.Torch;
import java.util.List;

/**
 * A plain "pip install torch", or any package that depends on it, brings a build for NVIDIA or the
 * CPU.
 */
final class TorchNotRocm extends Rule {

  TorchNotRocm() {
    super(
        new Entry("torch-not-rocm", Entry.Area.SOFTWARE, "torch is not built for AMD GPUs")
            .with(NEEDS_AMD_GPU)
            .causedBy("gpu-unsupported")
            .holdsWhen(
                "There is an AMD GPU, and torch has no HIP version. A CUDA torch beside an NVIDIA GPU, DirectML and ZLUDA are left alone. It is a hint for a stray torch beside an Ollama or LM Studio that works.")
            .mendedBy("Install torch and its companions from a ROCm index."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Torch torch = machine.software().needTorch();
    if (torch.hip().exists()
        || (torch.isCuda() && !machine.gpus().nvidia().isEmpty())
        || torch.neighbour("torch_directml*").exists()
        || !machine.software().signsOfZluda().isEmpty()) {
      return CLEAR;
    }
    boolean isStray =
        torch.origin() == Torch.Origin.ELSEWHERE
            && machine
                .software()
                .stacks()
                .any(
                    stack ->
                        (stack.kind() == Stack.Kind.OLLAMA || stack.kind() == Stack.Kind.LM_STUDIO)
                            && Reach.of(machine, stack).exists());
    return new Fault(
            isStray ? Severity.HINT : Severity.ERROR,
            "This torch is built for "
                + (torch.isCuda() ? "NVIDIA GPUs" : "the CPU")
                + ", not for AMD GPUs")
        .because(torch + " has no HIP version", torch.hip())
        .remedy(new Wheels(machine).install("Replace it with a ROCm build"))
        .found();
  }
}
