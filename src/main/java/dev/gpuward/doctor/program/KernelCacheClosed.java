package dev.gpuward.doctor.program;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import java.util.List;

/** MIOpen stops at a program's first convolution if it cannot keep the kernels that it compiles. */
final class KernelCacheClosed extends Rule {

  KernelCacheClosed() {
    super(
        new Entry(
                "kernel-cache-closed", Entry.Area.SOFTWARE, "MIOpen cannot write its kernel cache")
            .notOnWindows()
            .needsGpuOf(AMD)
            .holdsWhen(
                "There is a ROCm torch, and a folder of MIOpen's exists and is closed to you, or, in a Slurm job, your home does not exist.")
            .mendedBy(
                "Take the folder back, or name another with MIOPEN_CUSTOM_CACHE_DIR and MIOPEN_USER_DB_PATH."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    if (!machine.software().rocmTorch().exists()) {
      return CLEAR;
    }
    Fact<HostPath> closed = machine.toolchain().closedKernelCaches().findAny();
    if (!closed.exists()) {
      return CLEAR;
    }
    String name = machine.session().person().need().name();
    Fault fault =
        Fault.warning("Convolutions will fail, as MIOpen cannot write its cache")
            .because("You may not write " + closed.need(), closed.need());
    if (machine.software().existing(closed.need()).isKnown()) {
      fault.remedy(
          "If a run under sudo made it, take it back:",
          new Admin(machine).run("chown", "-R", name, closed.need()));
    }
    return fault
        .remedy(
            "On a home that is read-only or not there, keep it elsewhere:",
            machine.profiles().exportLine("MIOPEN_CUSTOM_CACHE_DIR", "/tmp/miopen-" + name),
            machine.profiles().exportLine("MIOPEN_USER_DB_PATH", "/tmp/miopen-" + name))
        .found();
  }
}
