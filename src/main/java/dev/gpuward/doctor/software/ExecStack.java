package dev.gpuward.doctor.software;

import dev.gpuward.base.Shell;
import dev.gpuward.binary.Libraries;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Wheels;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Torch;
import java.util.List;

/** From 2.41, glibc will not load a library that asks for an executable stack, as old wheels do. */
final class ExecStack extends Rule {

  ExecStack() {
    super(
        new Entry("exec-stack", Entry.Area.SOFTWARE, "This glibc refuses torch's HIP library")
            .notOnWindows()
            .holdsWhen(
                "glibc is 2.41 or later, and torch's libamdhip64 or libhiprtc asks for an executable stack.")
            .mendedBy("Install a newer wheel, or clear the flag with patchelf."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Torch torch = machine.software().needTorch();
    Libraries libraries = machine.libraries();
    Listing<HostPath> refused =
        torch
            .hipLibraries()
            .filter(file -> libraries.wantsExecutableStack(file).is(wants -> wants));
    if (refused.isEmpty() || libraries.glibc().need().isBelow(2, 41)) {
      return CLEAR;
    }
    return Fault.error("This system's glibc refuses to load " + torch)
        .because(
            refused.seen().getFirst().name() + " asks for an executable stack",
            refused.seen().getFirst())
        .because("glibc is " + libraries.glibc().need(), libraries.glibc())
        .remedy(new Wheels(machine).install("Install a current torch"))
        .remedy("Or clear the flag:", "patchelf --clear-execstack " + Shell.line(refused.seen()))
        .found();
  }
}
