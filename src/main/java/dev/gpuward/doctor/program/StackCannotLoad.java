package dev.gpuward.doctor.program;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.Severity;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Stack;
import java.util.List;

/** Whatever library is missing or too old, following the loader finds it. */
final class StackCannotLoad extends Rule {

  StackCannotLoad() {
    super(
        new Entry(
                "stack-cannot-load",
                Entry.Area.SOFTWARE,
                "A stack needs a library that is missing or too old")
            .with(NEEDS_AMD_GPU)
            .causedBy(
                "wheel-rocm-mismatch",
                "conda-libstdcxx",
                "rocm-libs-not-found",
                "rocm-libs-mixed",
                "msvc-runtime",
                "windows-driver")
            .holdsWhen(
                "Followed as the loader would, a stack's GPU library needs one that is missing or too old. For the system's ROCm, which may be unused, it is a warning.")
            .mendedBy("Install that library, or a build that fits this system."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        machine.software().stacks(),
        stack ->
            machine
                .loading()
                .of(stack)
                .optional()
                .map(
                    obstacle ->
                        Obstacles.mend(
                                new Fault(
                                    stack.kind() == Stack.Kind.SYSTEM
                                        ? Severity.WARNING
                                        : Severity.ERROR,
                                    stack + " cannot load " + obstacle.library()),
                                obstacle,
                                machine)
                            .found())
                .orElse(CLEAR));
  }
}
