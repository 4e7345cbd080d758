package dev.gpuward.doctor.software;

import dev.gpuward.binary.Obstacle;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.LibrarySteps;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.doctor.remedy.VariableSteps;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.OpenCl;
import dev.gpuward.system.Environment;
import java.util.List;
import java.util.Optional;

/** OpenCL finds its drivers through small files, and skips one whose library does not load. */
final class OpenclIcd extends Rule {
  OpenclIcd() {
    super(
        new RuleInfo("opencl-icd", RuleInfo.Area.SOFTWARE, "OpenCL does not find AMD's driver")
            .notOnWindows()
            .holdsWhen(
                "A file in /etc/OpenCL/vendors names a libamdocl64.so that cannot be found. Where something uses OpenCL, it also holds if that library cannot load, or no driver for AMD GPUs is installed and switched on. That last case is a warning if you give an error, or if the program that you name, or that is in your folder, has only OpenCL. Otherwise it is a hint, as it always is on a machine with an NVIDIA card.")
            .mendedBy("Write the full path in that file, or install ROCm's OpenCL package."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    OpenCl openCl = machine.openCl();
    Listing<OpenCl.Driver> drivers = openCl.drivers();
    Fact<String> user = openCl.user();
    if (drivers.isEmpty()) {
      return user.isKnown() && !machine.amd().all().isEmpty()
          ? judgeWithoutRocm(machine, user)
          : CLEAR;
    }
    return each(
        drivers,
        driver -> {
          if (!openCl.libraryOf(driver).exists()) {
            return notFound(machine, driver).found();
          }
          Optional<Obstacle> obstacle =
              user.isKnown() ? openCl.obstacle(driver).optional() : Optional.empty();
          return obstacle
              .map(
                  found ->
                      new LibrarySteps(machine, machine.software().shell())
                          .mend(Fault.error("OpenCL cannot load AMD's driver"), found)
                          .found())
              .orElse(CLEAR);
        });
  }

  private static Fault notFound(Machine machine, OpenCl.Driver driver) {
    var admin = new RootCommands(machine);
    Fault fault =
        Fault.warning("OpenCL cannot load AMD's driver")
            .because(
                "It is told to load " + driver.library() + ", which cannot be found",
                driver.file());
    return machine
        .software()
        .openClLibraries()
        .findAny()
        .ifKnown()
        .map(
            file ->
                fault.remedy("Give its full path:", admin.write(driver.file(), file.toString())))
        .orElseGet(
            () -> fault.remedy("Install ROCm's OpenCL driver:", admin.install("rocm-opencl")));
  }

  /**
   * Mesa's Rusticl can stand in for ROCm's driver, but most builds of it offer no GPU unless told
   * to.
   */
  private static List<Fault> judgeWithoutRocm(Machine machine, Fact<String> user) throws Undecided {
    Environment shell = machine.software().shell();
    Listing<OpenCl.Driver> mesa = machine.openCl().mesaDrivers();
    if (!mesa.isEmpty()
        && shell.variable("RUSTICL_ENABLE").is(drivers -> drivers.contains("radeonsi"))) {
      return CLEAR;
    }
    // A program may link OpenCL and never call it, so this is a finding only if the user shows that
    // it is wanted.
    boolean isWanted = machine.symptom().isGiven() || machine.openCl().isNeededByNamedProgram();
    String title =
        "No OpenCL driver for AMD GPUs is "
            + (mesa.isEmpty() ? "installed" : "known to be switched on");
    Fault fault =
        (isWanted && machine.gpus().nvidia().seen().isEmpty()
                ? Fault.warning(title)
                : Fault.hint(title))
            .because(user.require(), user)
            .because("No file names libamdocl64.so", machine.openCl().drivers())
            .remedy(
                "Install ROCm's OpenCL driver:", new RootCommands(machine).install("rocm-opencl"));
    if (!mesa.isEmpty()) {
      fault.remedy(
          new VariableSteps(machine)
              .set("Or switch on Mesa's", shell, "RUSTICL_ENABLE", "radeonsi"));
    }
    return fault.found();
  }
}
