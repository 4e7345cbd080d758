package dev.gpuward.doctor.advice;

import static dev.gpuward.Machines.windows;
import static dev.gpuward.Machines.wsl;
import static dev.gpuward.doctor.Case.faulty;
import static dev.gpuward.doctor.WindowsCases.adrenalin;
import static dev.gpuward.doctor.advice.Situation.clear;
import static dev.gpuward.doctor.advice.Situation.holds;
import static dev.gpuward.survey.sample.Model.*;

import dev.gpuward.base.JsonObject;
import dev.gpuward.gpu.WindowsAdapter;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.Arrays;
import java.util.List;

final class WindowsSituations {
  private static final String OLLAMA = "/C/Users/sam/AppData/Local/Programs/Ollama/lib/ollama/";

  private WindowsSituations() {}

  static List<Situation> all() {
    return List.of(
        holds("wsl-no-dxg", "in a container", faulty("wsl-no-dxg").inContainer()),
        holds("wsl-dxcore-missing", "in a container", faulty("wsl-dxcore-missing").inContainer()),
        holds("wsl-dxcore-missing", "on disk", wsl().without("/etc/ld.so.cache").loaderCache()),
        holds("wsl-rocdxg-missing", "in a container", faulty("wsl-rocdxg-missing").inContainer()),
        holds(
            "wsl-distro-old",
            "Ubuntu 20.04",
            wsl().file(KernelSituations.OS, "ID=ubuntu\nVERSION_ID=20.04")),
        clear(
            "wsl-distro-old",
            "the very glibc",
            wsl().file("/opt/rocm/lib/librocdxg.so.1", "GLIBC_2.39")),
        holds(
            "wsl-wheel-runtime",
            "with no system ROCm",
            faulty("wsl-wheel-runtime").without("/opt")),
        clear(
            "wsl-wheel-runtime",
            "a current torch",
            faulty("wsl-wheel-runtime").torch("2.9.1+rocm7.2", "7.2.26015")),
        holds(
            "wsl-host-driver",
            "an error code",
            adapters(wsl(), "/mnt/c", adapter("AMD Radeon", "744C", 43))),
        holds(
            "windows-driver",
            "the basic driver",
            adapters(windows(), "/C", adapter("Microsoft Basic Display Adapter", "744C", 0))),
        holds(
                "windows-driver",
                "integrated graphics alone are off",
                adapters(windows(), "/C", adapter("AMD Radeon", "164E", 22)))
            .withGpu("gfx1036"),
        clear(
            "windows-driver",
            "integrated graphics are off beside a card",
            adapters(
                windows(),
                "/C",
                adapter("AMD Radeon", "164E", 22),
                adapter("AMD Radeon", "744C", 0))),
        holds(
            "msvc-runtime",
            "a library is missing",
            windows(RX_7900_XTX).without("/C/Windows/System32/vcruntime140_1.dll")),
        holds(
            "windows-known-pair",
            "RDNA 2 on ROCm 7.1",
            FakeMachine.windows(RX_6700_XT).kernels(OLLAMA + "rocm_v7_1", "gfx1031")),
        holds(
            "windows-known-pair",
            "RDNA 2 on ROCm 7.2",
            FakeMachine.windows(RX_6700_XT).kernels(OLLAMA + "rocm_v7_2", "gfx1031")),
        clear(
            "windows-known-pair",
            "RDNA 3 on ROCm 7.2",
            FakeMachine.windows(RX_7900_XTX).kernels(OLLAMA + "rocm_v7_2", "gfx1100")),
        holds("windows-known-pair", "ZLUDA", zluda("25.5.1")),
        clear("windows-known-pair", "ZLUDA on an earlier driver", zluda("25.4.1")),
        clear("windows-known-pair", "ZLUDA on a later driver", zluda("25.10.1")));
  }

  private static FakeMachine zluda(String release) {
    return adrenalin(windows(RX_7900_XTX), release).variable("PATH", "C:\\zluda");
  }

  private static JsonObject adapter(String name, String device, int errorCode) {
    return new JsonObject()
        .put("Name", name)
        .put("PNPDeviceID", "PCI\\VEN_1002&DEV_" + device + "\\6&1A2B")
        .put("ConfigManagerErrorCode", errorCode);
  }

  private static FakeMachine adapters(FakeMachine machine, String drive, JsonObject... adapters) {
    return machine.program(
        drive + "/Windows/System32/WindowsPowerShell/v1.0/powershell.exe",
        WindowsAdapter.QUERY,
        0,
        Arrays.toString(adapters));
  }
}
