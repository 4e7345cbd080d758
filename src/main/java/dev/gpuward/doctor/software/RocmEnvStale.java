package dev.gpuward.doctor.software;

import dev.gpuward.binary.RocblasKernels;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.Severity;
import dev.gpuward.doctor.remedy.VariableSteps;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Session;
import java.util.List;

/** An upgrade removes the versioned folder that a profile still names. */
final class RocmEnvStale extends Rule {

  RocmEnvStale() {
    super(
        new RuleInfo(
                "rocm-env-stale", RuleInfo.Area.SOFTWARE, "A variable names a ROCm that is gone")
            .holdsWhen(
                "ROCM_PATH, HIP_PATH or ROCBLAS_TENSILE_LIBPATH names a folder that does not exist.")
            .mendedBy("Unset or correct it."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Session session = machine.session();
    return each(
        Listing.of(List.of("ROCM_PATH", "HIP_PATH", RocblasKernels.VARIABLE), ""),
        variable -> {
          if (!session.path(variable).is(folder -> !machine.software().existing(folder).exists())) {
            return CLEAR;
          }
          var settings = new VariableSteps(machine);
          // rocBLAS aborts without its kernels, whereas most programs find ROCm without the other
          // two.
          Severity severity =
              variable.equals(RocblasKernels.VARIABLE) ? Severity.ERROR : Severity.WARNING;
          return new Fault(severity, variable + " names a folder that does not exist")
              .because(
                  VariableSteps.describe(session, variable), settings.origin(session, variable))
              .remedy(settings.unset(session, variable))
              .found();
        });
  }
}
