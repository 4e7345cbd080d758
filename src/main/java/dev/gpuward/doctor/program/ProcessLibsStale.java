package dev.gpuward.doctor.program;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.RunningProcess;
import java.util.List;

/** An upgrade replaces files, and a running process keeps the old ones. */
final class ProcessLibsStale extends Rule {

  ProcessLibsStale() {
    super(
        new RuleInfo(
                "process-libs-stale",
                RuleInfo.Area.SOFTWARE,
                "A process runs on libraries that were replaced")
            .notOnWindows()
            .onlyWith(focus -> focus.process().isPresent())
            .holdsWhen(
                "With --pid: a GPU library that the process has mapped was deleted or replaced on disk.")
            .mendedBy("Restart it."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    RunningProcess process = machine.focus().process().orElseThrow();
    Fact<String> stale = process.libraries().find(file -> file.endsWith(" (deleted)"));
    return !stale.exists()
        ? CLEAR
        : Fault.warning(process + " still runs on libraries that have been replaced")
            .because("It has mapped " + stale.require(), stale)
            .remedy("Restart it: whatever it loads from now on is of the new release.")
            .found();
  }
}
