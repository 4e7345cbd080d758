package dev.gpuward.doctor;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.doctor.DoctorAssert.assertDoctor;
import static dev.gpuward.doctor.SoftwareBuilder.*;
import static dev.gpuward.survey.sample.FakeMachine.*;
import static dev.gpuward.survey.sample.Model.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.machine.Focus;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each program is judged with its own variables, account and runtime, and its remedy is aimed
 * there.
 */
class WorkloadsTest {
  private static final String OVERRIDE = "HSA_OVERRIDE_GFX_VERSION";
  private static final String APP = HOME + "/app";

  private static FakeMachine needsOverride() {
    return ubuntu().with(RX_6700_XT).rocm("7.2.1", "gfx1030");
  }

  private static FakeMachine withTorchIn(FakeMachine machine, String prefix) {
    String site = prefix + "/lib/python3.11/site-packages";
    return machine
        .file(prefix + "/bin/python", "")
        .file(site + "/torch/version.py", "__version__ = '2.9.1+rocm7.2'\nhip = '7.2.1'")
        .library(site + "/torch/lib/libamdhip64.so", false)
        .kernels(site + "/torch/lib", "gfx1030");
  }

  private static FakeMachine application(String... script) {
    return withTorchIn(ubuntu().with(RX_6700_XT), APP + "/installer_files/env")
        .file(APP + "/start_linux.sh", "#!/bin/bash\n" + String.join("\n", script));
  }

  private static FakeMachine archOllama(String... settings) {
    FakeMachine machine =
        linking(
            needsOverride().file("/usr/bin/ollama", ""),
            "/usr/lib/ollama/libggml-hip.so",
            "librocblas.so.5");
    return service(
        linking(machine, "/opt/rocm/lib/librocblas.so.5")
            .loaderCache("/opt/rocm/lib/librocblas.so.5"),
        "ollama",
        "ExecStart=/usr/bin/ollama serve\nUser=ollama\n" + String.join("\n", settings));
  }

  @Test
  void aServiceOnTheSystemsRocmIsJudgedWithItsUnitsVariables() {
    assertDoctor(archOllama("Environment=" + OVERRIDE + "=10.3.0"))
        .findsNothing()
        .concludes(Verdict.READY);
    assertDoctor(archOllama().variable(OVERRIDE, "10.3.0"))
        .finds("service-env-missing")
        .advises("ollama.service.d");
  }

  @Test
  void aServiceIsFoundByItsProgramWhateverItIsCalled() {
    FakeMachine machine =
        service(
            withTorchIn(ubuntu().with(RX_6700_XT), "/srv/paint/env"),
            "paint",
            "ExecStart=/srv/paint/env/bin/python main.py --key 1");
    assertDoctor(machine).finds("arch-not-built").says("/etc/systemd/system/paint.service.d");
  }

  @Test
  void aPythonServiceWithoutGpuPackagesIsLeftAlone() {
    FakeMachine machine =
        service(
            healthy().file("/srv/web/bin/python", ""),
            "web",
            "ExecStart=/srv/web/bin/python app.py",
            "Environment=CUDA_VISIBLE_DEVICES=-1");
    assertDoctor(machine).findsNothing();
  }

  @Test
  void aPersonsOwnUnitIsMendedWithoutRoot() {
    String folder = HOME + "/.config/systemd/user";
    FakeMachine machine =
        ubuntu()
            .with(RX_6700_XT)
            .file(HOME + "/o/bin/ollama", "")
            .kernels(HOME + "/o/lib/ollama/rocm", "gfx1030")
            .file(folder + "/llm.service", "ExecStart=%h/o/bin/ollama serve")
            .link(folder + "/default.target.wants/llm.service", folder + "/llm.service");
    assertDoctor(machine).finds("arch-not-built").advises("systemctl --user restart llm.service");
  }

  @Test
  void onNixosTheWrapperNamesTheRocmAndTheRemedyIsInTheConfiguration() {
    FakeMachine machine =
        distribution(ubuntu().with(RX_6700_XT), "nixos", "", "NixOS", "25.05")
            .file(
                "/nix/store/a1-ollama/bin/ollama",
                "--suffix LD_LIBRARY_PATH : /nix/store/b2-rocm-path/lib")
            .file("/nix/store/b2-rocm-path/lib/libamdhip64.so.6", "")
            .kernels("/nix/store/b2-rocm-path/lib", "gfx1030");
    service(machine, "llm", "ExecStart=/nix/store/a1-ollama/bin/ollama serve", "DynamicUser=true");
    assertDoctor(machine)
        .finds("service-user-group", "arch-not-built")
        .advises("serviceConfig.SupplementaryGroups = [ \"render\" ];");
  }

  @Test
  void aLauncherCountsAndGetsTheRemedy() {
    assertDoctor(application("export " + OVERRIDE + "=10.3.0"), folder(APP), "")
        .findsNothing()
        .concludes(Verdict.READY);
    assertDoctor(application(), folder(APP), "")
        .finds("arch-not-built")
        .advises("sed -i '1a export " + OVERRIDE + "=10.3.0' " + APP + "/start_linux.sh");
    assertDoctor(application(OVERRIDE + "=11.0.0 python main.py"), folder(APP), "")
        .finds("override-wrong")
        .says("start_linux.sh:2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  export HSA_OVERRIDE_GFX_VERSION=11.0.0",
        "case $gpu in *) export HSA_OVERRIDE_GFX_VERSION=11.0.0 ;; esac",
        "export HSA_OVERRIDE_GFX_VERSION=$(guess)",
        "export HSA_OVERRIDE_GFX_VERSION=$GUESS"
      })
  void aValueThatOnlyRunningTheScriptWouldTellIsUnknown(String line) {
    assertDoctor(application(line), folder(APP), "")
        .findsNothing()
        .leavesUndecided("arch-not-built");
  }

  @Test
  void scriptsThatDisagreeSettleNothingAndOnesForOtherHardwareDoNotCount() {
    String right = "export " + OVERRIDE + "=${" + OVERRIDE + ":-10.3.0}";
    assertDoctor(
            application(right).file(APP + "/run.sh", "export " + OVERRIDE + "=11.0.0"),
            folder(APP),
            "")
        .findsNothing()
        .leavesUndecided("override-wrong");
    assertDoctor(
            application(right).file(APP + "/run_cpu.sh", "export HIP_VISIBLE_DEVICES=-1"),
            folder(APP),
            "")
        .concludes(Verdict.READY);
  }

  @Test
  void aRemedyInAnActivateScriptEndsTheFinding() {
    FakeMachine machine =
        withTorchIn(ubuntu().with(RX_6700_XT), APP)
            .file(APP + "/pyvenv.cfg", "")
            .file(APP + "/bin/activate", "export VIRTUAL_ENV");
    assertDoctor(machine, folder(APP), "").advises(">> " + APP + "/bin/activate");
    assertDoctor(
            machine.file(APP + "/bin/activate", "export " + OVERRIDE + "=10.3.0"), folder(APP), "")
        .findsNothing();
  }

  @Test
  void aWindowsLauncherCountsButNotItsComments() {
    FakeMachine machine = windows(RX_7900_XTX).kernels("/D/app", "gfx1100");
    assertDoctor(
            machine.file("/D/app/run.bat", "REM set HIP_VISIBLE_DEVICES=1\r"), folder("/D/app"), "")
        .findsNothing();
    assertDoctor(
            machine.file("/D/app/run.bat", "set HIP_VISIBLE_DEVICES=1\r"), folder("/D/app"), "")
        .finds("gpu-hidden")
        .says("run.bat:1");
  }

  @Test
  void aCudaTorchBesideZludaRunsOnTheHipSdk() {
    FakeMachine machine =
        windows(RX_9070_XT)
            .file("/D/app/zluda/nvcuda.dll", "")
            .file(
                "/D/app/venv/Lib/site-packages/torch/version.py",
                "__version__ = '2.3.0+cu118'\ncuda = '11.8'");
    assertDoctor(
            machine.kernels("/C/Program Files/AMD/ROCm/6.2/bin", "gfx1100"), folder("/D/app"), "")
        .finds("arch-not-built")
        .says("newer HIP SDK");
    assertDoctor(
            machine.kernels("/C/Program Files/AMD/ROCm/6.2/bin", "gfx1201"), folder("/D/app"), "")
        .findsNothing();
  }

  @Test
  void theOverrideOfOneNodeOutranksTheCommonOne() {
    assertDoctor(needsOverride().variable(OVERRIDE + "_1", "10.3.0").variable(OVERRIDE, "11.0.0"))
        .findsNothing();
    assertDoctor(needsOverride().variable(OVERRIDE + "_0", "10.3.0")).finds("arch-not-built");
    assertDoctor(needsOverride().variable(OVERRIDE + "_1", "10.3"))
        .finds("override-invalid")
        .says(OVERRIDE + "_1");
    assertDoctor(needsOverride().variable(OVERRIDE + "_1", "11.0.0"))
        .finds("override-wrong")
        .says(OVERRIDE + "_1");
  }

  @Test
  void rocmFromPipOrCondaIsRocm() {
    FakeMachine pip =
        installed(ubuntu().with(RX_7900_XTX), "rocm_sdk_core-10.0.0")
            .file(SITE + "/_rocm_sdk_core/lib/libamdhip64.so.7", "")
            .kernels(SITE + "/_rocm_sdk_libraries/lib", "gfx1100");
    assertThat(assertDoctor(pip).diagnosis().summary()).startsWith("No fault found: ROCm 10.0.0");
    FakeMachine conda =
        ubuntu()
            .with(RX_7900_XTX)
            .rocminfo("gfx1100")
            .variable("CONDA_PREFIX", "/c")
            .file("/c/conda-meta/history", "")
            .file("/c/lib/libamdhip64.so.6.3.1", "");
    assertThat(assertDoctor(conda).diagnosis().summary())
        .startsWith("No fault found: ROCm 6.3 in /c");
  }

  @Test
  void aRocmThatNothingUsesIsNotBlamedBesideAWorkingTorch() {
    assertDoctor(healthy().rocm("7.2.1", "gfx942")).findsNothing().hints("arch-not-built");
    assertDoctor(
            healthy().rocm("7.2.1", "gfx942"),
            "Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat")
        .finds("arch-not-built");
  }

  private static FakeMachine llama(String backEnd, String... needs) {
    FakeMachine machine =
        linking(
            linking(ubuntu().with(RX_7900_XTX), "/usr/bin/llama-cli", "libggml.so.0"),
            "/usr/lib/libggml.so.0");
    return linking(machine, "/usr/lib/ggml/backends0/libggml-" + backEnd + ".so", needs);
  }

  @Test
  void theBackEndsThatGgmlOpensLaterAreFollowed() {
    Focus llama = program("/usr/bin/llama-cli");
    assertDoctor(llama("hip", "libhipblas.so.2"), llama, "")
        .finds("stack-cannot-load")
        .advises("apt install libhipblas2");
    assertDoctor(llama("vulkan", "libvulkan.so.1"), llama, "")
        .finds("stack-cannot-load")
        .advises("apt install libvulkan1");
    assertDoctor(llama("cuda", "libcudart.so.12"), llama, "").finds("wrong-build").says("NVIDIA");
    assertDoctor(llama("cpu"), llama, "").finds("wrong-build").says("the CPU alone");
    assertDoctor(
            linking(llama("hip"), "/usr/lib/ggml/backends0/libggml-cuda.so", "libcudart.so.12"),
            llama,
            "")
        .findsNothing();
  }

  @Test
  void hipNeedsComgrThoughItDoesNotLinkIt() {
    FakeMachine machine =
        linking(
            linking(
                llama("hip", "libamdhip64.so.7"),
                "/usr/lib/libamdhip64.so.7",
                "libhsa-runtime64.so.1"),
            "/usr/lib/libhsa-runtime64.so.1");
    assertDoctor(machine, program("/usr/bin/llama-cli"), "")
        .finds("stack-cannot-load")
        .advises("apt install libamd-comgr3");
    assertDoctor(linking(machine, "/usr/lib/libamd_comgr.so.3"), program("/usr/bin/llama-cli"), "")
        .findsNothing();
  }

  @ParameterizedTest
  @CsvSource({"libOpenCL.so.1, render", "libvulkan.so.1, render", "libOpenCL.so.1, libggml-hip.so"})
  void aBundledToolIsNotTakenForTheProgramOfItsFolder(String library, String broken) {
    FakeMachine machine = linking(healthy(), "/usr/lib/" + library);
    linking(machine, "/opt/app/bin/ffmpeg", library);
    linking(machine, "/opt/app/bin/" + broken, "libnotthere.so.1", "libamdhip64.so.7");

    assertDoctor(machine, folder("/opt/app"), "").says("libnotthere.so.1");
  }

  @Test
  void aVulkanProgramThatCannotLoadIsFoundBesideAToolAndAPython() {
    FakeMachine machine = linking(healthy(), "/usr/lib/libvulkan.so.1");
    linking(machine, "/home/sam/bin/ffmpeg", "libvulkan.so.1");
    linking(machine, "/home/sam/bin/upscale", "libvulkan.so.1", "libnotthere.so.1");

    assertDoctor(machine, folder("/home/sam"), "").says("libnotthere.so.1");
  }

  @Test
  void aToolBesideAPythonWithGpuSoftwareIsNotJudged() {
    FakeMachine machine = linking(healthy(), "/usr/lib/libOpenCL.so.1");
    linking(machine, "/home/sam/bin/ffmpeg", "libOpenCL.so.1");

    assertDoctor(machine, folder("/home/sam"), "").findsNothing();
    assertDoctor(machine, folder("/home/sam/bin"), "").says("No OpenCL driver");
  }

  @Test
  void openClMattersOnlyWhereSomethingUsesIt() {
    FakeMachine machine =
        linking(
            linking(healthy(), "/opt/editor/bin/editor", "libOpenCL.so.1"),
            "/usr/lib/libOpenCL.so.1");
    assertDoctor(machine).hintsNot("opencl-icd");
    assertDoctor(machine, folder("/opt/editor"), "").finds("opencl-icd");
    assertDoctor(
            linking(
                linking(healthy(), "/opt/editor/bin/editor", "libOpenCL.so.1", "libamdhip64.so.7"),
                "/usr/lib/libOpenCL.so.1"),
            folder("/opt/editor"),
            "")
        .hints("opencl-icd");
    assertDoctor(machine, folder("/opt/editor"), "no usable device").finds("opencl-icd");
    linking(
        machine.file("/etc/OpenCL/vendors/amd.icd", "libamdocl64.so"),
        "/usr/lib/libamdocl64.so",
        "libnuma.so.1");
    assertDoctor(machine, folder("/opt/editor"), "").finds("opencl-icd").says("libnuma.so.1");
  }

  @Test
  void aSettingThatMayNotBeInUseIsNotBlamed() {
    String wrong = OVERRIDE + "=11.0.0";
    Stream.of(
            application("if old_card; then", "export " + wrong, "fi"),
            application("export " + wrong, "unset " + OVERRIDE),
            application().file(APP + "/train_8gpu.sh", wrong + " python train.py"),
            application().file(APP + "/run.sh", "").file(APP + "/run_rx7600.sh", "export " + wrong))
        .forEach(
            machine ->
                assertDoctor(machine, folder(APP), "")
                    .findsNothing()
                    .leavesUndecided("override-wrong"));
    assertDoctor(application("if old_card; then", "true", "fi", "export " + wrong), folder(APP), "")
        .finds("override-wrong");
  }

  @Test
  void aVariableOnTheUnitsCommandLineCounts() {
    assertDoctor(
            service(
                archOllama(),
                "ollama",
                "ExecStart=/usr/bin/env " + OVERRIDE + "=10.3.0 /usr/bin/ollama serve",
                "User=ollama"))
        .findsNothing()
        .concludes(Verdict.READY);
  }

  @Test
  void aUnitThatStartsAScriptHasUnknownVariables() {
    assertDoctor(
            service(archOllama(), "ollama", "ExecStart=/usr/local/bin/start.sh", "User=ollama"))
        .findsNothing()
        .leavesUndecided("arch-not-built");
  }

  @Test
  void aServiceThatMeansItsTorchForTheCpuIsLeftAlone() {
    FakeMachine machine =
        healthy()
            .file("/srv/notes/bin/python", "")
            .file(
                "/srv/notes/lib/python3.12/site-packages/torch/version.py",
                "__version__ = '2.9.1+cpu'\nhip = None\ncuda = None");
    assertDoctor(service(machine, "notes", "ExecStart=/srv/notes/bin/python app.py"))
        .findsNothing();
  }
}
