package dev.gpuward.doctor.program;

import dev.gpuward.base.Shell;
import dev.gpuward.base.Text;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.HostPath;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** What to say of a library that stands in the way. */
final class Obstacles {
  private Obstacles() {}

  static Fault mend(Fault fault, Obstacle obstacle, Machine machine) {
    fault.because(obstacle.sentence(), obstacle.neededBy());
    return switch (obstacle.kind()) {
      case MISSING -> fault.remedy(supply(obstacle.library(), machine));
      case TOO_OLD ->
          fault.remedy(
              "Use a build that is made for this system, or a newer "
                  + obstacle.library()
                  + ". If an old copy is in LD_LIBRARY_PATH or a conda environment, take it out.");
      case OTHER_GPU ->
          fault.remedy(
              "Use a build for "
                  + Text.and(machine.amd().all().collect(Gpu::gfx).distinct().seen())
                  + ", or one with a Vulkan back end.");
      case WRONG_MACHINE -> fault.remedy("Use the build for this system and processor.");
    };
  }

  private static Fault.Step supply(String library, Machine machine) {
    if (machine.isOn(Platform.WINDOWS)) {
      return new Fault.Step(
          "Put " + library + " beside the program, or its folder on PATH.", List.of());
    }
    var admin = new RootCommands(machine);
    Optional<HostPath> elsewhere =
        machine
            .software()
            .installations()
            .collect(rocm -> machine.software().existing(rocm.lib().resolve(library)))
            .findAny()
            .ifKnown();
    if (elsewhere.isPresent()) {
      return new Fault.Step(
          "It is in " + elsewhere.get().parent() + ". Tell the loader:",
          admin.addLibraryFolder(elsewhere.get().parent(), "rocm"));
    }
    if (library.matches("lib(cu(da|blas|dnn)|nv|c10_cuda|torch_cuda).*")) {
      return new Fault.Step("That library is NVIDIA's. Use a build for ROCm or Vulkan.", List.of());
    }
    return new Fault.Step(
        "Find the package that has it, and install that:",
        List.of(
            switch (admin.family()) {
              case DEBIAN -> "apt-file search " + Shell.quote(library);
              case FEDORA -> "dnf provides " + Shell.quote("*/" + library);
              case ARCH -> "pacman -F " + Shell.quote(library);
              case SUSE -> "zypper search --provides " + Shell.quote(library);
              case OTHER -> "";
            }));
  }
}
