package dev.gpuward.doctor;

import static dev.gpuward.Machines.windows;
import static dev.gpuward.Machines.wsl;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.gpuward.survey.sample.FakeMachine;
import java.util.List;

public final class WindowsCases {
  private static final String ROCDXG = "/opt/rocm-7.2.1/lib/librocdxg.so.1";
  private static final String SYSTEM32 = "/C/Windows/System32/";

  private WindowsCases() {}

  static FakeMachine withoutRocdxg() {
    return wsl().without(ROCDXG);
  }

  static FakeMachine unlinked() {
    return wsl()
        .without("/etc/ld.so.cache")
        .loaderCache("/usr/lib/wsl/lib/libdxcore.so", "/opt/rocm/lib/libamdhip64.so.7");
  }

  private static FakeMachine msvc(FakeMachine machine, String version) {
    return machine.bytes(
        SYSTEM32 + "msvcp140.dll", ("FileVersion\0\0" + version + "\0").getBytes(UTF_16LE));
  }

  public static FakeMachine adrenalin(FakeMachine machine, String release) {
    return machine.program(
        SYSTEM32 + "reg.exe",
        List.of(
            "query",
            "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Class\\{4d36e968-e325-11ce-bfc1-08002be10318}",
            "/s",
            "/v",
            "RadeonSoftwareVersion"),
        0,
        "\r\nHKEY_LOCAL_MACHINE\\0000\r\n    RadeonSoftwareVersion    REG_SZ    "
            + release
            + "\r\n");
  }

  static List<Case> all() {
    return List.of(
        new Case(
            "wsl1",
            () -> wsl().kernel("4.4.0-19041-Microsoft").without("/dev/dxg"),
            machine -> machine.kernel("4.19.104-microsoft-standard")),
        new Case(
            "wsl-no-dxg",
            () -> wsl().without("/dev/dxg"),
            machine -> machine.device("/dev/dxg", 0, 0666)),
        new Case(
            "wsl-dxcore-missing",
            () -> wsl().without("/usr/lib/wsl"),
            machine -> machine.file("/usr/lib/libdxcore.so", "")),
        new Case(
            "wsl-distro-old",
            () -> wsl().file(ROCDXG, "GLIBC_2.4 GLIBC_2.41"),
            machine -> machine.rocminfo("gfx1100")),
        new Case(
            "wsl-rocdxg-missing",
            WindowsCases::withoutRocdxg,
            machine ->
                machine.file(
                    "/var/lib/dpkg/status",
                    "Package: hsa-runtime-rocr4wsl-amdgpu\nStatus: install ok installed")),
        new Case(
            "wsl-rocdxg-not-linked",
            WindowsCases::unlinked,
            machine -> machine.variable("LD_LIBRARY_PATH", "/opt/rocm/lib")),
        new Case(
            "wsl-dxg-detection-off",
            () -> wsl().variable("HSA_ENABLE_DXG_DETECTION", ""),
            machine -> machine.file("/opt/rocm/.info/version", "7.13.0")),
        new Case(
            "wsl-wheel-runtime",
            () ->
                wsl()
                    .rocmTorch("gfx1100")
                    .torch("2.5.1+rocm6.2", "6.2.4")
                    .file(FakeMachine.SITE + "/torch/lib/libhsa-runtime64.so", "own"),
            machine ->
                machine.file(FakeMachine.SITE + "/torch/lib/libhsa-runtime64.so", "ROCr 7.2.1")),
        new Case("wsl-host-driver", () -> wsl().rocminfo(), machine -> machine.without("/mnt")),
        new Case(
            "windows-driver",
            () -> windows(RX_7900_XTX).without(SYSTEM32 + "amdhip64_7.dll"),
            machine ->
                machine.file(
                    "/C/Users/sam/AppData/Local/Programs/Ollama/lib/ollama/rocm_v6_4/amdhip64_6.dll",
                    "")),
        new Case(
            "msvc-runtime",
            () -> msvc(windows(RX_7900_XTX), "14.29.30139.0"),
            machine -> msvc(machine, "14.44.35211.0")),
        new Case(
            "windows-known-pair",
            () -> adrenalin(windows(RX_7900_XTX), "26.5.1"),
            machine -> adrenalin(machine, "26.3.1")));
  }
}
