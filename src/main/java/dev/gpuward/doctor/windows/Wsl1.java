package dev.gpuward.doctor.windows;

import static dev.gpuward.doctor.RuleInfo.Trait.EXPLAINS_ALL;

import dev.gpuward.base.Shell;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** WSL 1 has no Linux kernel, and so no way to a GPU. */
final class Wsl1 extends Rule {

  Wsl1() {
    super(
        new RuleInfo("wsl1", RuleInfo.Area.DRIVER, "This is WSL 1")
            .alsoCalled("fix-wsl-7-wsl1")
            .on(Platform.WSL)
            .with(EXPLAINS_ALL)
            .holdsWhen("The kernel release ends in -Microsoft, and there is no /dev/dxg.")
            .mendedBy("Convert the distribution to WSL 2."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    if (machine.wsl().version().require() != 1) {
      return CLEAR;
    }
    Optional<String> name = machine.wsl().distributionName().ifKnown();
    return Fault.error("WSL 1 cannot use a GPU")
        .because(
            "The kernel release is " + machine.kernel().release().require(),
            machine.kernel().release())
        .remedy(
            name.isPresent()
                ? "On Windows, convert this distribution to WSL 2:"
                : "On Windows, find this distribution's name, and convert it with `wsl --set-version`:",
            name.map(known -> "wsl --set-version " + Shell.quoteForPowerShell(known) + " 2")
                .orElse("wsl --list --verbose"))
        .found();
  }
}
