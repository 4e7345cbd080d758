package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Kernel;
import dev.gpuward.system.Platform;
import java.util.List;

/** Moving pages between NUMA nodes stalls the GPU queues that use them. */
final class NumaBalancing extends Rule {

  NumaBalancing() {
    super(
        new RuleInfo("numa-balancing", RuleInfo.Area.DRIVER, "NUMA balancing slows Instinct GPUs")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .holdsWhen(
                "There is an Instinct GPU, there are two or more NUMA nodes, and kernel.numa_balancing is not 0.")
            .mendedBy("Set kernel.numa_balancing=0."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Kernel kernel = machine.kernel();
    if (!machine.amd().all().any(gpu -> gpu.gfx().require().isInstinct())
        || !kernel.numaBalancing().is(mode -> mode != 0)
        || !kernel.numaNodes().is(nodes -> nodes.matches("\\d+[-,].+"))) {
      return CLEAR;
    }
    var admin = new RootCommands(machine);
    return Fault.warning("Automatic NUMA balancing can stall the GPUs")
        .because(
            "It is on, over NUMA nodes " + kernel.numaNodes().require(), kernel.numaBalancing())
        .remedy(
            "Turn it off, now and at each boot:",
            admin.run("sysctl", "kernel.numa_balancing=0"),
            admin.write("/etc/sysctl.d/90-numa-balancing.conf", "kernel.numa_balancing=0"))
        .found();
  }
}
