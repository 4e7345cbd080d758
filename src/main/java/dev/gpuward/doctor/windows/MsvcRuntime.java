package dev.gpuward.doctor.windows;

import static dev.gpuward.doctor.RuleInfo.Trait.HINT_IF_UNUSED;
import static dev.gpuward.gpu.Vendor.AMD;
import static dev.gpuward.knowledge.Floor.Name.MSVC_RUNTIME;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Installs;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.Windows;
import dev.gpuward.system.Platform;
import java.util.List;

/** ROCm's DLLs need a recent Visual C++ runtime, and fail with a bare "module not found". */
final class MsvcRuntime extends Rule {

  MsvcRuntime() {
    super(
        new RuleInfo(
                "msvc-runtime", RuleInfo.Area.SOFTWARE, "The Visual C++ runtime is missing or old")
            .alsoCalled("fix-15-msvc-redist", "fix-21-msvc-redist-outdated")
            .on(Platform.WINDOWS)
            .clearWithoutGpuOf(AMD)
            .with(HINT_IF_UNUSED)
            .holdsWhen(
                () ->
                    "System32 lacks vcruntime140.dll, vcruntime140_1.dll or msvcp140.dll, or one is below version "
                        + MSVC_RUNTIME.floor()
                        + ".")
            .mendedBy("Install the x64 Visual C++ redistributable."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Windows windows = machine.windows();
    Listing<String> names = Listing.of(Windows.MSVC_LIBRARIES, windows.system32().forWindows());
    Fact<String> problem =
        names
            .find(name -> !windows.systemLibrary(name).exists())
            .map(name -> name + " is missing")
            .or(
                () ->
                    names
                        .find(
                            name ->
                                !MSVC_RUNTIME
                                    .floor()
                                    .isMetBy(
                                        windows
                                            .systemLibrary(name)
                                            .flatMap(windows::fileVersion)
                                            .require()))
                        .map(name -> name + " is older than version " + MSVC_RUNTIME.floor()));
    if (!problem.exists()) {
      return CLEAR;
    }
    return Fault.error("The Visual C++ runtime is missing or too old")
        .because(problem.require(), problem)
        .remedy("Install it:", "winget install " + Installs.line("msvc-runtime"))
        .found();
  }
}
