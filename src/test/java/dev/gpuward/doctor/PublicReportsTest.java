package dev.gpuward.doctor;

import static dev.gpuward.doctor.SoftwareBuilder.*;
import static dev.gpuward.survey.sample.FakeMachine.*;
import static dev.gpuward.survey.sample.Model.*;

import dev.gpuward.base.Sizes;
import dev.gpuward.machine.Focus;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Public bug reports that were found by their symptom, each built as a machine. What a report
 * leaves out is made up, and the expectations are model-labelled.
 */
class PublicReportsTest {
  private static final Model RX_6900_XT = new Model("Radeon RX 6900 XT", 0x73bf, 16 * Sizes.GIB);
  private static final Model RX_7600_XT = new Model("Radeon RX 7600 XT", 0x7480, 16 * Sizes.GIB);
  private static final Model RADEON_780M = new Model("Radeon 780M", 0x15bf, Sizes.GIB);
  private static final Model RADEON_890M = new Model("Radeon 890M", 0x150e, Sizes.GIB);
  private static final Model VEGA_6 = new Model("Radeon Vega 6", 0x15d8, Sizes.GIB);
  private static final String OLLAMA = "/C/Users/sam/AppData/Local/Programs/Ollama/lib/ollama";

  /**
   * @param cure what the first finding must say, or nothing if files cannot show the cause
   */
  record Report(String source, FakeMachine machine, Focus focus, String symptom, String cure) {
    Report(String source, FakeMachine machine, String symptom, String cure) {
      this(source, machine, Focus.NONE, symptom, cure);
    }

    Diagnosis assertLeadsToTheCureOrAdmitsThatItCannot() {
      DoctorAssert result = DoctorAssert.assertDoctor(machine, focus, symptom);
      if (cure.isEmpty()) {
        result.findsNothing().concludes(Verdict.UNKNOWN);
      } else {
        result.says(cure);
      }
      return result.diagnosis();
    }

    @Override
    public String toString() {
      return source;
    }
  }

  private static FakeMachine windowsTorch(FakeMachine machine, String python, String... targets) {
    String site = python + "/Lib/site-packages";
    machine
        .file(python + "/python.exe", "")
        .file(site + "/torch/version.py", "__version__ = '2.9.1+rocm7.14'\nhip = '7.14.0'")
        .file(site + "/_rocm_sdk_core/bin/amdhip64_7.dll", "");
    return machine.kernels(site + "/_rocm_sdk_libraries/bin", targets);
  }

  static Stream<Report> reports() {
    String textgen = "/D/textgen/installer_files/env";
    String flatpak = "/var/lib/flatpak/app/net.mkiol.SpeechNote";
    String addOn =
        "/var/lib/flatpak/runtime/net.mkiol.SpeechNote.Addon.amd/x86_64/stable/active/files";
    String card = FakeMachine.gpu(0);
    return Stream.of(
        new Report(
            "ROCm/legacy-rocm-build#1796",
            installed(
                fullRocm(ubuntu().with(RX_6900_XT), "5.2.3", "gfx1030"), "tensorflow_rocm-2.9.2"),
            "bitcode module not found at ./opencl.bc",
            "ROCM_PATH=/opt/rocm"),
        new Report(
            "ROCm/tensorflow-upstream#1100",
            installed(
                fullRocm(ubuntu().with(RX_6900_XT), "3.7.0", "gfx1030"), "tensorflow_rocm-2.3.0"),
            "OP_REQUIRES failed at xla_ops.cc:363 : Internal: unable to find ld.lld in PATH: No such file or directory",
            "/opt/rocm/llvm/bin"),
        new Report(
            "collabora/WhisperLive#522",
            installed(
                ubuntu().with(RX_9070_XT).rocmTorch("gfx1201"),
                "ctranslate2-4.6.0",
                "faster_whisper-1.2.0"),
            "RuntimeError: CUDA failed with error CUDA driver version is insufficient for CUDA runtime version",
            "rocm-python-wheels"),
        new Report(
            "OpenNMT/CTranslate2#2005",
            linking(
                installed(
                    ubuntu()
                        .file(card + "/vendor", "0x10de")
                        .file(card + "/class", "0x030000")
                        .file(card + "/device", "0x2684"),
                    "ctranslate2-4.7.0"),
                SITE + "/ctranslate2.libs/libctranslate2.so.4",
                "libamdhip64.so.7"),
            "import ctranslate2: FileNotFoundError: ctranslate2/../_rocm_sdk_core/bin",
            "CUDA"),
        new Report(
            "mkiol/dsnote#296",
            ubuntu()
                .with(RX_6700_XT)
                .file(flatpak + "/current", "")
                .kernels(addOn + "/lib", "gfx1030", "gfx1100"),
            "Speech Note: HIP error: invalid device function",
            "10.3.0"),
        new Report(
            "likelovewant/ROCmLibs-for-gfx1103-AMD780M-APU#1",
            windows(RADEON_780M)
                .variable("HIP_PATH", "C:\\Program Files\\AMD\\ROCm\\5.7")
                .kernels("/C/Program Files/AMD/ROCm/5.7/bin", "gfx1030", "gfx1100")
                .file(textgen + "/python.exe", ""),
            folder("/D/textgen"),
            "CUDA error: the requested functionality is not supported, in function ggml_cuda_op_mul_mat_cublas",
            "kernels that are built for gfx1103"),
        new Report(
            "ollama/ollama#16423",
            windows(STRIX_HALO)
                .kernels(OLLAMA + "/rocm_v7_1", "gfx1151")
                .file(OLLAMA + "/vulkan/ggml-vulkan.dll", ""),
            "Ollama 0.30.0 does not use the GPU",
            "OLLAMA_IGPU_ENABLE"),
        new Report(
            "ollama/ollama#16482",
            windows(VEGA_6)
                .kernels(OLLAMA + "/rocm_v7_1", "gfx1151")
                .file(OLLAMA + "/vulkan/ggml-vulkan.dll", "")
                .variable("OLLAMA_VULKAN", "1"),
            "after the Ollama update only my CPU is used",
            "OLLAMA_IGPU_ENABLE"),
        new Report(
            "ollama/ollama#16690",
            ubuntu().with(RADEON_890M).ollama("gfx1150"),
            "ollama ps: 100% CPU",
            "OLLAMA_IGPU_ENABLE"),
        new Report(
            "ollama/ollama#10883",
            service(
                ubuntu()
                    .with(RX_7600_XT)
                    .rocm("6.4.0", "gfx1102")
                    .file("/usr/local/bin/ollama", "")
                    .file("/usr/local/lib/ollama/cuda_v12/libggml-cuda.so", ""),
                "ollama",
                "ExecStart=/usr/local/bin/ollama serve",
                "User=ollama"),
            "no nvidia devices detected by library /usr/lib/x86_64-linux-gnu/libcuda.so.570.133.07",
            "ollama-linux-amd64-rocm"),
        new Report(
            "ollama/ollama#8843",
            ubuntu()
                .with(MI300X)
                .ollama("gfx942")
                .file("/proc/uptime", "547900.00 1.00")
                .log("[547815.107451] amdgpu: init_user_pages: Failed to get user pages: -1"),
            "ollama run never answers",
            "Failed to get user pages"),
        new Report(
            "Comfy-Org/ComfyUI#13241",
            ubuntu().with(RX_6900_XT).rocmTorch("gfx1030"),
            "comfy-aimdo failed to load: libcuda.so.1: cannot open shared object file: No such file or directory\nzsh: segmentation fault (core dumped)",
            ""),
        new Report(
            "Comfy-Org/ComfyUI#12598",
            windowsTorch(windows(RAPHAEL, RX_9070_XT), "/D/ComfyUI/venv", "gfx1201"),
            folder("/D/ComfyUI"),
            "ComfyUI crashes at the start",
            "HIP_VISIBLE_DEVICES"),
        new Report(
            "Comfy-Org/ComfyUI#14749",
            windowsTorch(
                windows(RX_6900_XT), "/C/Comfy/ComfyUI/standalone-env", "gfx1100", "gfx1201"),
            folder("/C/Comfy"),
            "Windows fatal exception: access violation",
            "device-gfx1030"),
        new Report(
            "NixOS/nixpkgs#303586",
            distribution(
                ubuntu().with(RX_7900_XTX).kernel("6.1.78"), "nixos", "", "NixOS 24.05", "24.05"),
            "HIP hipInit: Invalid device",
            ""),
        new Report(
            "flathub/org.blender.Blender#181",
            distribution(
                    ubuntu().with(RX_6700_XT), "fedora", "", "Fedora Linux 39 (Silverblue)", "39")
                .file("/var/lib/flatpak/app/org.blender.Blender/current", ""),
            "No compatible GPUs found for Cycles",
            "Flatpak"),
        new Report(
            "ublue-os/bazzite#1051",
            linking(
                distribution(ubuntu().with(RX_6700_XT), "bazzite", "fedora", "Bazzite", "40"),
                HOME + "/blender/blender",
                "libc.so.6"),
            folder(HOME + "/blender"),
            "No compatible GPUs found for Cycles. Requires AMD GPU with HIP",
            "HIP runtime"),
        new Report(
            "HAMM3REXTREME/ComfyUI-Installer#6",
            ubuntu()
                .with(RX_7900_XTX)
                .file(HOME + "/ci/ComfyUI/sdenv/bin/python", "")
                .file(
                    HOME + "/ci/ComfyUI/sdenv/lib/python3.11/site-packages/torch/version.py",
                    "__version__ = '2.3.0+cu121'\ncuda = '12.1'"),
            folder(HOME + "/ci"),
            "RuntimeError: Found no NVIDIA driver on your system.",
            "sdenv/bin/python -m pip install"),
        new Report(
            "ROCm/ROCgdb#32",
            ubuntu().with(MI300X).rocm("6.3.1", "gfx942"),
            "rocgdb: error while loading shared libraries: libamdpython.so: cannot open shared object file: No such file or directory",
            "libamdpython.so"),
        new Report(
            "ROCm/rocprofiler#62",
            ubuntu()
                .with(RX_6900_XT)
                .file("/opt/rocm/.info/version", "5.0.0")
                .file("/opt/rocm/lib/libamdhip64.so.5", "")
                .loaderCache("/opt/rocm/lib/libamdhip64.so.5")
                .file("/opt/rocm/hsa/lib/libhsa-runtime64.so.1", ""),
            "error while loading shared libraries: libhsa-runtime64.so.1: cannot open shared object file: No such file or directory",
            "/opt/rocm/hsa/lib"));
  }

  @ParameterizedTest
  @MethodSource("reports")
  void leadsToTheCureOrAdmitsThatItCannot(Report report) {
    report.assertLeadsToTheCureOrAdmitsThatItCannot();
  }
}
