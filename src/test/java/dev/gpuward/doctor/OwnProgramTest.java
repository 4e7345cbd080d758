package dev.gpuward.doctor;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.doctor.DoctorAssert.assertDoctor;
import static dev.gpuward.survey.sample.Model.RAPHAEL;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static dev.gpuward.survey.sample.Model.RX_9070_XT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.cli.Run;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Vulkan;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules that run only on request: --program and --pid. */
class OwnProgramTest {
  private static final String TORCH = "/srv/env/lib/python3.12/site-packages/torch";

  @TempDir Path folder;

  private static FakeMachine withProcess(String environment, String... libraries) {
    return healthy()
        .process(7, "worker", 0, Sizes.GIB)
        .file("/proc/7/status", "Uid:\t999\t999\t999\t999\nGid:\t984\t984\t984\t984\nGroups:\t992")
        .file("/proc/7/environ", environment + "\0")
        .link("/proc/7/cwd", "/")
        .link("/proc/7/ns/mnt", "mnt:[1]")
        .link("/proc/self/ns/mnt", "mnt:[1]")
        .file(
            "/proc/7/maps",
            Arrays.stream(libraries)
                .map(file -> "7f00-7f01 r-xp 00000000 08:01 5   " + file)
                .collect(joining("\n")));
  }

  private Run doctor(FakeMachine machine, Object... words) throws IOException {
    return gpuward(
        Stream.concat(
                Stream.of(
                    "doctor", "--json", "--from", Machines.pack(machine, folder.resolve("c.tgz"))),
                Arrays.stream(words))
            .toArray());
  }

  private List<String> findings(FakeMachine machine, Object... words) throws IOException {
    return doctor(machine, words).json().items("findings").stream()
        .map(finding -> finding.get("id").text())
        .toList();
  }

  @Test
  void aProgramsMissingLibraryIsNamed() throws IOException {
    FakeMachine machine =
        healthy()
            .bytes("/bin/sh", new ElfFile().bytes())
            .bytes("/usr/bin/app", new ElfFile().needs("libhipblas.so.3").bytes());

    assertThat(findings(machine)).isEmpty();
    assertThat(doctor(machine, "--program", "app").out())
        .contains("program-cannot-load", "libhipblas.so.3");
    assertThat(
            doctor(
                    machine
                        .rocm("7.2.1", "gfx1100")
                        .bytes("/opt/rocm/lib/libhipblas.so.3", new ElfFile().bytes()),
                    "--program",
                    "app")
                .out())
        .contains("/etc/ld.so.conf.d/");
    assertThat(
            doctor(
                    machine
                        .loaderCache("/opt/rocm/lib/libhipblas.so.3")
                        .variable("LD_LIBRARY_PATH", "/opt/rocm/lib"),
                    "--program",
                    "app")
                .json()
                .get("program")
                .get("loads")
                .asBoolean())
        .isTrue();
  }

  @Test
  void aProgramThatCannotBeReadIsNotCalledReady() throws IOException {
    assertThat(
            doctor(healthy().file("/usr/bin/app", "#!/bin/sh"), "--program", "app")
                .json()
                .get("verdict")
                .text())
        .isEqualTo("unknown");
  }

  @Test
  void aProcessThatHoldsMemoryIsSaidToUseTheGpu() throws IOException {
    JsonValue json = doctor(withProcess("A=1"), "--pid", 7).json();

    assertThat(json.get("summary").text()).contains("worker (pid 7) is using a GPU");
    assertThat(
            doctor(withProcess("A=1").without("/proc/7/fd/5"), "--pid", 7)
                .json()
                .get("process")
                .get("uses_gpu")
                .asBoolean())
        .isFalse();
  }

  @Test
  void aProcessIsJudgedByItsOwnVariablesAndGroups() throws IOException {
    assertThat(findings(withProcess("HIP_VISIBLE_DEVICES=-1"), "--pid", 7))
        .containsExactly("gpu-hidden");
    assertThat(findings(withProcess("A=1").variable("HIP_VISIBLE_DEVICES", "-1"), "--pid", 7))
        .isEmpty();
    assertThat(
            findings(
                withProcess("A=1").file("/proc/7/status", "Uid:\t999\nGid:\t984\nGroups:"),
                "--pid",
                7))
        .containsExactly("relogin-needed");
  }

  @Test
  void theTorchThatAProcessLoadedIsTheOneJudged() throws IOException {
    assertThat(
            findings(
                withProcess("A=1", TORCH + "/lib/libtorch_cpu.so")
                    .file(TORCH + "/version.py", "__version__ = '2.9.1+cpu'"),
                "--pid",
                7))
        .containsExactly("torch-not-rocm");
  }

  @Test
  void aProcessInAContainerIsSeenThroughItsOwnMounts() throws IOException {
    FakeMachine machine =
        withProcess("A=1")
            .link("/proc/7/ns/mnt", "mnt:[2]")
            .file("/proc/7/root/.dockerenv", "")
            .file("/proc/7/root/proc/sys/kernel/osrelease", "6.14.0")
            .file(
                "/proc/7/root" + FakeMachine.gpu(0) + "/uevent",
                "PCI_CLASS=30000\nPCI_ID=1002:744C")
            .link("/proc/7/root/opt/rocm", "/opt/inside")
            .file("/proc/7/root/opt/inside/.info/version", "7.2.1");

    assertThat(findings(machine, "--pid", 7)).startsWith("container-devices");
  }

  @Test
  void replacedAndDoubledRuntimesAreFound() throws IOException {
    assertThat(findings(withProcess("A=1", "/a/libamdhip64.so.7 (deleted)"), "--pid", 7))
        .containsExactly("process-libs-stale");
    assertThat(findings(withProcess("A=1", "/a/libamdhip64.so.7", "/b/libamdhip64.so"), "--pid", 7))
        .containsExactly("process-two-runtimes");
    assertThat(
            findings(withProcess("A=1", "/a/libamdhip64.so.7", "/a/libamdhip64.so.7"), "--pid", 7))
        .isEmpty();
  }

  @Test
  void aProcessThatCannotBeSeenIsAnError() throws IOException {
    doctor(healthy(), "--pid", 7).isRefused("no process 7");
    doctor(withProcess("A=1").unreadable("/proc/7/environ"), "--pid", 7).isRefused("with sudo");
  }

  @Test
  void aRealProcessIsReadFromProc() {
    assertThat(
            gpuward("--json", "--pid", ProcessHandle.current().pid())
                .json()
                .get("process")
                .get("name")
                .text())
        .isEqualTo("java");
  }

  @Test
  void anApplicationThatSpreadsOverAllGpusIsWarnedOfTheSmallOne() throws IOException {
    FakeMachine machine = ubuntu().with(RX_9070_XT, RAPHAEL).kernels("/srv/llama", "gfx1201");

    assertThat(findings(machine, "/srv/llama")).containsExactly("igpu-selected");
    assertThat(findings(machine.variable("HIP_VISIBLE_DEVICES", "0"), "/srv/llama")).isEmpty();
  }

  @Test
  void aCudaTorchaudioIsAMisfitToo() throws IOException {
    assertThat(
            findings(
                healthy()
                    .file(
                        FakeMachine.SITE + "/torchaudio/version.py",
                        "__version__ = '2.9.1+cu128'")))
        .containsExactly("torch-companion-mismatch");
    assertThat(
            findings(
                healthy()
                    .file(
                        FakeMachine.SITE + "/torchaudio/version.py",
                        "__version__ = '2.9.1+rocm7.2'")))
        .isEmpty();
  }

  @Test
  void aVariableThatNamesNoManifestIsBlamed() {
    assertDoctor(healthy().variable("VK_ICD_FILENAMES", "/gone.json"))
        .finds("vulkan-driver-broken")
        .advises("unset VK_ICD_FILENAMES");
  }

  @Test
  @Tag("programs")
  void debiansMesaIsReadAsItsLoaderReadsIt() throws IOException {
    String real = "/usr/share/vulkan/icd.d";
    var host = new LiveHost(HostPath.ROOT, Map.of("HOME", folder.toString()));
    Listing<Vulkan.Driver> drivers = new Machine(host).vulkan().drivers();
    assertThat(drivers.whyIncomplete()).isEmpty();
    assertThat(drivers.seen())
        .allMatch(driver -> driver.file().isKnown())
        .anyMatch(Vulkan.Driver::isForAmd)
        .anyMatch(Vulkan.Driver::isSoftware);

    String lavapipe = host.list(HostPath.of(real), "lvp*").seen().getFirst().toString();
    assertThat(
            new Machine(new LiveHost(HostPath.ROOT, Map.of("VK_ICD_FILENAMES", lavapipe)))
                .vulkan()
                .drivers()
                .seen())
        .hasSize(1)
        .allMatch(Vulkan.Driver::isSoftware);
  }

  @Test
  void aVulkanDriverThatLacksALibraryIsBroken() {
    FakeMachine machine =
        ubuntu()
            .with(RX_7900_XTX)
            .bytes("/bin/sh", new ElfFile().bytes())
            .file("/usr/lib/ollama/vulkan/libggml-vulkan.so", "")
            .file(
                "/etc/vulkan/icd.d/amd.json",
                "{\"ICD\": {\"library_path\": \"libvulkan_radeon.so\"}}")
            .bytes("/usr/lib/libvulkan_radeon.so", new ElfFile().needs("libLLVM.so.19").bytes());

    assertDoctor(machine).finds("vulkan-driver-broken");
    assertDoctor(machine.bytes("/usr/lib/libLLVM.so.19", new ElfFile().bytes())).findsNothing();

    machine.file(
        "/etc/vulkan/icd.d/amd.json",
        "{\"ICD\": {\"library_path\": \"\\/usr\\/lib\\/libvulkan_radeon.so\"}}");
    assertThat(new Machine(machine.host()).vulkan().drivers().seen()).hasSize(1);

    machine.file("/etc/vulkan/icd.d/amd.json", "{\"library_path\": \"libvulkan_radeon.so\"}");
    Vulkan vulkan = new Machine(machine.host()).vulkan();
    assertThat(vulkan.obstacle(vulkan.drivers().seen().getFirst()).whyUnknown()).isPresent();
  }

  @Test
  void theHeadlineIsAboutTheNamedProgram() throws IOException {
    FakeMachine machine =
        ubuntu()
            .bytes("/bin/sh", new ElfFile().bytes())
            .bytes("/app/m", new ElfFile().needs("libfoo.so").bytes());

    assertThat(
            Run.gpuward(
                    "doctor",
                    "--program",
                    "/app/m",
                    "--from",
                    Machines.pack(machine, folder.resolve("m.tgz")))
                .out())
        .contains("m cannot run here");
  }
}
