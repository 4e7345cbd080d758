package dev.gpuward.doctor.program;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.Wheels;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Torch;
import dev.gpuward.system.Platform;
import java.util.List;

/** vLLM tells that it is on ROCm by importing amdsmi, and else finds no device at all. */
final class VllmWithoutAmdsmi extends Rule {

  VllmWithoutAmdsmi() {
    super(
        new RuleInfo(
                "vllm-without-amdsmi",
                RuleInfo.Area.SOFTWARE,
                "vLLM lacks the package with which it finds AMD GPUs")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(AMD)
            .causedBy("torch-companion-mismatch")
            .holdsWhen("vLLM lies beside a ROCm torch, amdsmi does not, and PYTHONPATH is not set.")
            .mendedBy("Install amdsmi, of the same release as ROCm."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Torch torch = machine.software().requireTorch();
    Fact<HostPath> vllm = torch.environment().find("vllm/platforms/rocm.py");
    if (!torch.hip().exists()
        || !vllm.exists()
        || torch.environment().find("*amdsmi*").exists()
        || machine.session().variable("PYTHONPATH").exists()) {
      return CLEAR;
    }
    Version hip = torch.hip().require();
    return Fault.warning("vLLM will not find the GPU without amdsmi")
        .because("vLLM is installed beside " + torch + ", and amdsmi is not", vllm)
        .remedy(
            "Install it:",
            Wheels.ofTorch(machine).add("amdsmi<" + hip.major() + "." + (hip.minor() + 1)))
        .found();
  }
}
