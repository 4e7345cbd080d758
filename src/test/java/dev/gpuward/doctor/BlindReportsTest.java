package dev.gpuward.doctor;

import static dev.gpuward.doctor.SoftwareBuilder.*;
import static dev.gpuward.survey.sample.FakeMachine.*;
import static dev.gpuward.survey.sample.Model.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Sizes;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.binary.PeFile;
import dev.gpuward.doctor.PublicReportsTest.Report;
import dev.gpuward.gpu.WindowsAdapter;
import dev.gpuward.gpu.nvidia.NvidiaSmi;
import dev.gpuward.machine.Focus;
import dev.gpuward.software.Symptom;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import dev.gpuward.survey.sample.NvidiaMachine;
import dev.gpuward.survey.sample.NvidiaMachine.Card;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Public bug reports that were chosen with no knowledge of the rules, each built as a machine. What
 * a report leaves out is made up, and the expectations are model-labelled.
 */
public class BlindReportsTest {
  private static final Model RX_570 = new Model("Radeon RX 570", 0x67df, 8 * Sizes.GIB);
  private static final Model RX_6900_XT = new Model("Radeon RX 6900 XT", 0x73bf, 16 * Sizes.GIB);
  private static final Model RADEON_780M = new Model("Radeon 780M", 0x15bf, 2 * Sizes.GIB);
  private static final Model RADEON_880M = new Model("Radeon 880M", 0x150e, 4 * Sizes.GIB);
  private static final Model RYZEN_5700G = new Model("Radeon Graphics", 0x1638, 2 * Sizes.GIB);
  private static final Model MI210 = new Model("Instinct MI210", 0x740f, 64 * Sizes.GIB);
  private static final Card GTX_1050_TI =
      new Card("NVIDIA GeForce GTX 1050 Ti", 0x1c82, "6.1", 4096);
  private static final String OLLAMA = "/C/Users/sam/AppData/Local/Programs/Ollama";
  private static final String COMFY = "/D/Packages/ComfyUI";
  private static final String COMFY_SITE = COMFY + "/venv/Lib/site-packages";
  private static final String WEBUI = HOME + "/stable-diffusion-webui";

  private static FakeMachine windowsWith(Card card, String release) {
    String system = "/C/Windows/System32/";
    String format = "--format=csv,noheader,nounits";
    return windows()
        .program(
            system + "WindowsPowerShell/v1.0/powershell.exe",
            WindowsAdapter.QUERY,
            0,
            "{\"Name\":\"%s\",\"PNPDeviceID\":\"PCI\\\\VEN_10DE&DEV_%04X\",\"ConfigManagerErrorCode\":0}"
                .formatted(card.name(), card.deviceId()))
        .without(system + "amdhip64_7.dll")
        .file(system + "nvcuda.dll", "")
        .file(system + "nvml.dll", "")
        .program(
            system + "nvidia-smi.exe",
            List.of(NvidiaSmi.GPU_QUERY, format),
            0,
            "0, %s, 00000000:01:00.0, %s, %s, %s, 4096, 0, 4096, [N/A]\r\n"
                .formatted(NvidiaMachine.UUID, card.name(), release, card.capability()));
  }

  private static FakeMachine comfy(FakeMachine machine, String torch, String cuda) {
    return machine
        .file(COMFY + "/venv/Scripts/python.exe", "")
        .file(COMFY_SITE + "/torch-" + torch + ".dist-info/METADATA", "")
        .file(
            COMFY_SITE + "/torch/version.py",
            "__version__ = '" + torch + "'\ncuda = " + cuda + "\nhip = None");
  }

  private static FakeMachine cuda(String release) {
    return NvidiaMachine.working(ubuntu(), Card.RTX_4090, release);
  }

  static Stream<Report> amd() {
    String webuiTorch = WEBUI + "/venv/lib/python3.10/site-packages/torch";
    String sdk = SITE + "/_rocm_sdk_";
    return Stream.of(
        new Report(
            "likelovewant/ROCmLibs-for-gfx1103-AMD780M-APU#27",
            windows(RADEON_780M)
                .file(OLLAMA + "/ollama.exe", "")
                .kernels(OLLAMA + "/lib/ollama/rocm", "gfx1030", "gfx1100", "gfx1101", "gfx1102")
                .variable("HIP_PATH", "C:\\Program Files\\AMD\\ROCm\\6.2\\")
                .kernels("/C/Program Files/AMD/ROCm/6.2/bin", "gfx1030", "gfx1100", "gfx1103"),
            "",
            "Vulkan"),
        new Report(
            "CS1o/Stable-Diffusion-Info#35",
            comfy(WindowsCases.adrenalin(windows(RX_7900_XTX), "25.5.1"), "2.3.0+cu118", "'11.8'")
                .file("/C/Windows/System32/amdhip64_6.dll", "")
                .file(COMFY + "/zluda/nvcuda.dll", "")
                .variable("HIP_PATH", "C:\\Program Files\\AMD\\ROCm\\6.2\\")
                .kernels("/C/Program Files/AMD/ROCm/6.2/bin", "gfx1030", "gfx1100"),
            folder(COMFY),
            "RuntimeError: CUDA unknown error",
            "Go back to Adrenalin"),
        new Report(
            "OrsoEric/HOWTO-7900XTX-Win-ROCM#4",
            wsl(RX_7900_XTX)
                .rocm("6.4.2", "gfx1100")
                .file("/opt/rocm/lib/libhsa-runtime64.so.1", "ROCr /dev/dxg libdxcore.so")
                .rocminfo("gfx1100")
                .rocmTorch("gfx1100")
                .torch("2.6.0+rocm6.4.2", "6.4.43484")
                .file(SITE + "/torch/lib/libhsa-runtime64.so", "ROCr /dev/kfd"),
            "",
            "libhsa-runtime64.so.unused"),
        new Report(
            "lmstudio-ai/lmstudio-bug-tracker#883",
            ubuntu()
                .with(RADEON_880M)
                .kernels(
                    HOME + "/.lmstudio/extensions/backends/vendor/linux-llama-rocm-vendor-v3",
                    "gfx1030",
                    "gfx1100",
                    "gfx1101",
                    "gfx1102",
                    "gfx1151",
                    "gfx1200",
                    "gfx1201"),
            "",
            "no code for gfx1150"),
        new Report(
            "ROCm/legacy-rocm-build#5671",
            distribution(ubuntu(), "debian", "", "Debian GNU/Linux 13 (trixie)", "13")
                .kernel("6.12.57+deb13-amd64")
                .with(STRIX_HALO)
                .rocm("7.1.0", "gfx1151")
                .file("/usr/local/bin/ollama", "")
                .kernels("/usr/local/lib/ollama/rocm", "gfx1151")
                .variable("LD_LIBRARY_PATH", "/opt/rocm-7.1.0/lib")
                .outsideRenderGroup(),
            "",
            "usermod -aG render"),
        new Report(
            "kyuz0/amd-strix-halo-toolboxes#37",
            distribution(ubuntu(), "fedora", "", "Fedora Linux 43 (Workstation Edition)", "43")
                .kernel("6.17.12-300.fc43.x86_64")
                .with(STRIX_HALO)
                .file(gpu(0) + "/fw_version/mes_fw_version", "0x00000083"),
            "Memory access fault by GPU node-1 on address 0x7f2c4a600000. Reason: Page not present",
            "20251111"),
        new Report(
            "truenas/apps#2145",
            ubuntu()
                .with(RYZEN_5700G)
                .inContainer()
                .user("root", 0, 0L)
                .rocm("6.3.4", "gfx900", "gfx1030")
                .variable("HSA_OVERRIDE_GFX_VERSION", "9.0.0")
                .without("/dev/kfd"),
            "",
            "--device /dev/kfd"),
        new Report(
            "ollama/ollama#6685",
            ubuntu()
                .with(RX_6700_XT)
                .inContainer()
                .user("root", 0, 0L)
                .file("/usr/bin/ollama", "")
                .kernels("/usr/lib/ollama/rocm", "gfx1030", "gfx1100")
                .variable("HSA_OVERRIDE_GFX_VERSION", "\"10.3.0\""),
            "rocBLAS error: Could not initialize Tensile host: No devices found",
            "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
        new Report(
            "jax-ml/jax#25856",
            installed(
                fullRocm(ubuntu().kernel("6.8.0-51-generic").with(MI210, MI210), "6.3.1", "gfx90a"),
                "jax-0.4.31",
                "jaxlib-0.4.31",
                "numpy-2.2.1"),
            "jax.devices() gives [CpuDevice(id=0)]",
            "jax-rocm60-plugin"),
        new Report(
            "AUTOMATIC1111/stable-diffusion-webui#14422",
            comfy(windows(RX_570), "2.0.1+cu118", "'11.8'")
                .without("/C/Windows/System32/amdhip64_7.dll")
                .file("/C/Windows/System32/amdhip64.dll", ""),
            folder(COMFY),
            "RuntimeError: Torch is not able to use GPU; add --skip-torch-cuda-test to COMMANDLINE_ARGS variable to disable this check",
            "pip install torch-directml"),
        new Report(
            "AUTOMATIC1111/stable-diffusion-webui#9795",
            distribution(ubuntu(), "ubuntu", "debian", "Ubuntu 22.04.2 LTS", "22.04")
                .kernel("5.19.0-40-generic")
                .with(RX_6900_XT)
                .file("/usr/lib/gcc/x86_64-linux-gnu/11/crtbegin.o", "")
                .file("/usr/lib/gcc/x86_64-linux-gnu/12/crtbegin.o", "")
                .file("/usr/include/c++/11/cmath", "")
                .file("/usr/include/c++/11/limits", "")
                .file(WEBUI + "/venv/bin/python", "")
                .file(
                    webuiTorch + "/version.py",
                    "__version__ = '2.0.0+rocm5.4.2'\nhip = '5.4.22803'")
                .library(webuiTorch + "/lib/libamdhip64.so", false)
                .library(webuiTorch + "/lib/libMIOpen.so", false)
                .kernels(webuiTorch + "/lib", "gfx1030"),
            folder(WEBUI),
            "/tmp/comgr-3d51f2/input/naive_conv.cpp:39:10: fatal error: 'limits' file not found\nterminate called after throwing an instance of 'miopen::Exception'",
            "libstdc++-12-dev"),
        new Report(
            "pytorch/pytorch#160141",
            ubuntu().with(RX_7900_XTX).rocmTorch("gfx1100").torch("2.8.0+rocm6.4", "6.4.43482"),
            "/tmp/comgr-9b418c/include/miopen_rocrand.hpp:45:10: fatal error: 'rocrand/rocrand_xorwow.h' file not found\nRuntimeError: miopenStatusUnknownError",
            "apt install librocrand-dev"),
        new Report(
            "pccr10001/comfyui-gfx1151-fa#1",
            installed(
                    ubuntu().with(STRIX_HALO).kernel("6.16.9"),
                    "rocm_sdk_core-7.0.0rc20250904",
                    "rocm_sdk_libraries_gfx1151-7.0.0rc20250904")
                .torch("2.8.0a0+gitba56102", "7.1.25345")
                .bytes(
                    SITE + "/torch/lib/libtorch_hip.so",
                    new ElfFile()
                        .needs("libMIOpen.so.1", "libamdhip64.so.7")
                        .runpath("$ORIGIN")
                        .builtFor("gfx1151")
                        .bytes())
                .bytes(sdk + "core/lib/libamdhip64.so.7", new ElfFile().bytes())
                .bytes(sdk + "libraries_gfx1151/lib/libMIOpen.so.1", new ElfFile().bytes())
                .kernels(sdk + "libraries_gfx1151/lib", "gfx1151"),
            "ImportError: libMIOpen.so.1: cannot open shared object file: No such file or directory",
            "LD_LIBRARY_PATH=" + sdk + "core/lib:" + sdk + "libraries_gfx1151/lib"));
  }

  static Stream<Report> nvidia() {
    return Stream.of(
        new Report(
            "gladiaio/gladia#927",
            installed(cuda("520.61.05"), "jax-0.3.25", "jaxlib-0.3.25"),
            "jax._src.lib.xla_bridge - WARNING - No GPU/TPU found, falling back to CPU.",
            "jax[cuda13]"),
        new Report(
            "NVIDIA/nvidia-container-toolkit#885",
            cuda("560.35.03")
                .file("/usr/bin/podman", "")
                .file("/usr/bin/nvidia-ctk", "")
                .file("/usr/bin/nvidia-container-runtime-hook", "")
                .device("/dev/dri/renderD128", RENDER, 0660)
                .file(
                    "/etc/cdi/nvidia.yaml",
                    """
                    cdiVersion: 0.5.0
                    containerEdits:
                      deviceNodes:
                      - path: /dev/nvidiactl
                      mounts:
                      - containerPath: /usr/lib/x86_64-linux-gnu/libcuda.so.560.35.03
                        hostPath: /usr/lib/x86_64-linux-gnu/libcuda.so.560.35.03
                    devices:
                    - containerEdits:
                        deviceNodes:
                        - path: /dev/nvidia0
                        - path: /dev/dri/renderD129
                      name: all
                    kind: nvidia.com/gpu"""),
            "Error: setting up CDI devices: failed to inject devices: failed to stat CDI host device \"/dev/dri/renderD129\": no such file or directory",
            "cdi generate --output=/etc/cdi/nvidia.yaml"),
        new Report(
            "ollama/ollama#5035",
            windowsWith(GTX_1050_TI, "555.85")
                .file(OLLAMA + "/ollama.exe", "")
                .file(OLLAMA + "/ollama_runners/cuda_v11.3/ollama_llama_server.exe", ""),
            "level=WARN source=gpu.go:177 msg=\"CPU does not have AVX or AVX2, disabling GPU support.\"",
            ""),
        new Report(
            "vllm-project/vllm#5594",
            installed(cuda("550.54.15"), "vllm-0.2.7", "numpy-2.0.0", "torch-2.1.2")
                .file(SITE + "/torch/version.py", "__version__ = '2.1.2+cu121'\ncuda = '12.1'"),
            "A module that was compiled using NumPy 1.x cannot be run in\nNumPy 2.0.0 as it may crash.\n  File \""
                + SITE
                + "/vllm/config.py\", line 7, in <module>\n    import torch",
            "numpy<2"),
        new Report(
            "LykosAI/StabilityMatrix#777",
            comfy(windowsWith(Card.RTX_4090, "560.70"), "2.4.0+cu121", "'12.1'")
                .bytes(
                    COMFY_SITE + "/torch/lib/torch_cuda.dll",
                    new PeFile().takes("torch_cpu.dll", "f").bytes())
                .bytes(
                    COMFY_SITE + "/torch/lib/torch_cpu.dll",
                    new PeFile().gives("f").takes("fbgemm.dll", "g").bytes())
                .bytes(
                    COMFY_SITE + "/torch/lib/fbgemm.dll",
                    new PeFile().gives("g").takes("libomp140.x86_64.dll", "h").bytes()),
            folder(COMFY),
            "OSError: [WinError 126] The specified module could not be found. Error loading \"D:\\Packages\\ComfyUI\\venv\\Lib\\site-packages\\torch\\lib\\fbgemm.dll\" or one of its dependencies.",
            "pip install --index-url"),
        new Report(
            "LykosAI/StabilityMatrix#1507",
            comfy(windowsWith(Card.RTX_4090, "572.83"), "2.9.1+cu130", "'13.0'"),
            folder(COMFY),
            "",
            "needs driver 580"),
        new Report(
            "tensorflow/tensorflow#63362",
            installed(
                    cuda("550.54.14"),
                    "tensorflow-2.16.1",
                    "nvidia_cudnn_cu12-8.9.7.29",
                    "nvidia_cublas_cu12-12.3.4.1",
                    "nvidia_cuda_runtime_cu12-12.3.101")
                .bytes(SITE + "/tensorflow/libtensorflow_cc.so.2", new ElfFile().bytes())
                .file(
                    SITE + "/tensorflow/python/platform/build_info.py",
                    "build_info = collections.OrderedDict([('cuda_version', '12.3'), ('cudnn_version', '8'), ('is_cuda_build', True), ('is_rocm_build', False)])")
                .file(SITE + "/nvidia/cudnn/lib/libcudnn.so.8", "")
                .file(SITE + "/nvidia/cublas/lib/libcublas.so.12", "")
                .file(SITE + "/nvidia/cuda_runtime/lib/libcudart.so.12", ""),
            "tensorflow/core/common_runtime/gpu/gpu_device.cc:2251] Cannot dlopen some GPU libraries.\nSkipping registering GPU devices...",
            "/nvidia/cudnn/lib]"));
  }

  private static Report report(String source) {
    return Stream.concat(amd(), nvidia())
        .filter(each -> each.source().equals(source))
        .findFirst()
        .orElseThrow();
  }

  public static FakeMachine machineOf(String source) {
    return report(source).machine();
  }

  /** What the reporter would give the doctor, with their error. */
  public static Focus focusOf(String source) {
    Report report = report(source);
    return report.focus().withSymptom(new Symptom(report.symptom()));
  }

  @ParameterizedTest
  @MethodSource({"amd", "nvidia"})
  void leadsToTheCureOrAdmitsThatItCannot(Report report) {
    Diagnosis diagnosis = report.assertLeadsToTheCureOrAdmitsThatItCannot();

    assertThat(diagnosis.isSymptomUnexplained()).isEqualTo(report.cure().isEmpty());
  }

  @Test
  void aGpuThatTorchReachesThroughDirectMlIsNotCalledBroken() {
    FakeMachine machine =
        comfy(windows(RX_570), "2.4.1+cpu", "None")
            .file(COMFY_SITE + "/torch_directml/__init__.py", "");
    DoctorAssert.assertDoctor(machine, folder(COMFY), "").findsNothing().hints("gpu-unsupported");
  }

  @Test
  void wheelsAreNotBlamedForAPackageThatFindsThem() {
    String error = "libcudnn.so.9: cannot open shared object file";
    String folder = SITE + "/nvidia/cudnn/lib";
    FakeMachine machine =
        NvidiaCases.geForce().bytes(folder + "/libcudnn.so.9", new ElfFile().bytes());
    machine.bytes(
        NvidiaCases.TORCH_CUDA, new ElfFile().rpath("$ORIGIN/../../nvidia/cudnn/lib").bytes());
    DoctorAssert.assertDoctor(machine, error).findsNothing();
    machine.bytes(NvidiaCases.TORCH_CUDA, new ElfFile().bytes());
    DoctorAssert.assertDoctor(machine).findsNothing();
    DoctorAssert.assertDoctor(machine, error).finds("wheel-libraries-off-path");
    DoctorAssert.assertDoctor(machine.variable("LD_LIBRARY_PATH", folder), error).findsNothing();
  }

  @Test
  void aCdiFileWhoseDevicesAreThereIsNotBlamed() {
    Report report = report("NVIDIA/nvidia-container-toolkit#885");
    DoctorAssert.assertDoctor(
            report.machine().device("/dev/dri/renderD129", RENDER, 0660), report.symptom())
        .findsNothing();
  }
}
