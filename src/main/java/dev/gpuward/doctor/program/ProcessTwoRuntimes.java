package dev.gpuward.doctor.program;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.RunningProcess;
import java.util.List;

/** Two copies of the runtime in one process fight over its GPUs. */
final class ProcessTwoRuntimes extends Rule {

  ProcessTwoRuntimes() {
    super(
        new RuleInfo(
                "process-two-runtimes",
                RuleInfo.Area.SOFTWARE,
                "A process has loaded two ROCm runtimes")
            .notOnWindows()
            .onlyWith(focus -> focus.process().isPresent())
            .causedBy("process-libs-stale")
            .holdsWhen(
                "With --pid: the process has mapped libamdhip64 or libhsa-runtime64 from two files.")
            .mendedBy(
                "Take all of its GPU packages from one release, and clear LD_PRELOAD and LD_LIBRARY_PATH."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    RunningProcess process = machine.focus().process().orElseThrow();
    for (String library : List.of("libamdhip64", "libhsa-runtime64")) {
      Listing<String> copies =
          process.libraries().filter(file -> HostPath.of(file).name().startsWith(library));
      if (copies.require().size() > 1) {
        return Fault.warning(process + " has loaded two ROCm runtimes")
            .because("It has mapped " + Text.and(copies.seen()), copies)
            .remedy(
                "Install its GPU packages from one release, and start it without another ROCm in LD_LIBRARY_PATH or LD_PRELOAD.")
            .found();
      }
    }
    return CLEAR;
  }
}
