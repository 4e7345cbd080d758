package dev.gpuward.runtime;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.MI300X;
import static dev.gpuward.survey.sample.Model.RAPHAEL;
import static dev.gpuward.survey.sample.Model.RX_6700_XT;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Failure;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildSelectionTest {
  private static final byte[] PLAIN = new ElfFile().bytes();

  /** A CPU build, and a ROCm build for those targets. */
  private static FakeMachine builds(FakeMachine machine, String... targets) {
    return machine
        .bytes("/bin/sh", PLAIN)
        .bytes("/b/cpu/libggml.so", PLAIN)
        .bytes("/b/amd/lib/libggml.so", PLAIN)
        .bytes("/b/amd/lib/libggml-cpu.so", PLAIN)
        .bytes("/b/amd/lib/libggml-hip.so", new ElfFile().builtFor(targets).bytes());
  }

  private static BuildSelection select(
      FakeMachine fake, String choice, UnaryOperator<GpuEvidence> stated) {
    Host host = fake.host();
    return BuildSelection.of(
        host,
        host.list(HostPath.of("/b"), "*").seen(),
        stated.apply(GpuEvidence.of(host)),
        Choice.parse(choice));
  }

  private static BuildSelection select(FakeMachine fake) {
    return select(fake, "auto", evidence -> evidence);
  }

  private static String chosen(BuildSelection selection) {
    return selection.chosen().map(chosen -> chosen.build().id()).orElse("nothing");
  }

  private static List<String> against(String id, BuildSelection selection) {
    return selection.candidates().stream()
        .filter(candidate -> candidate.build().id().equals(id))
        .flatMap(candidate -> candidate.reasons().stream())
        .map(reason -> reason.kind().toString())
        .toList();
  }

  @Test
  void anUncoveredIntegratedGpuIsReportedAndDoesNotCostTheRocmBuild() {
    BuildSelection selection = select(builds(ubuntu().with(RX_7900_XTX, RAPHAEL), "gfx11-generic"));

    assertThat(chosen(selection)).isEqualTo("amd");
    assertThat(selection.chosen().orElseThrow().coverage())
        .extracting(entry -> entry.isCovered().require())
        .containsExactly(true, false);
  }

  @Test
  void landingOnTheCpuBesideAGpuIsAFinding() {
    BuildSelection selection = select(builds(ubuntu().with(MI300X), "gfx1100"));

    assertThat(chosen(selection)).isEqualTo("cpu");
    assertThat(selection.leavesGpuIdle()).isTrue();
    assertThat(against("amd", selection)).containsExactly("target_not_built");
    assertThat(select(builds(ubuntu(), "gfx1100")).leavesGpuIdle()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rocm", "HIP", "exact:amd", "cuda12", "exact:typo"})
  void anExplicitChoiceNeverFallsBack(String choice) {
    assertThat(chosen(select(builds(ubuntu().with(MI300X), "gfx1100"), choice, same -> same)))
        .isEqualTo("nothing");
  }

  @Test
  void aChoiceOfAVersionTakesOnlyThatVersion() {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx942")
            .bytes("/b/amd/lib/libggml.so", new ElfFile().needs("libamdhip64.so.7").bytes())
            .bytes("/usr/lib/libamdhip64.so.7", PLAIN);

    assertThat(chosen(select(fake, "rocm7", same -> same))).isEqualTo("amd");
    assertThat(chosen(select(fake, "rocm6", same -> same))).isEqualTo("nothing");
  }

  @Test
  void everyReasonIsKeptNotJustTheFirst() {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx1100")
            .file(
                "/b/amd/runtime.json",
                """
                {"format": 1, "abi": "onnx", "needs": ["libgone.so.1"], "min_driver": "99.1",
                 "libraries": ["lib/libggml.so", "lib/libabsent.so"]}""")
            .file(
                "/b/far/runtime.json",
                """
                {"format": 1, "backend": "cuda", "os": "windows", "arch": "arm64"}""")
            .file("/b/new/runtime.json", "{\"format\": 2, \"novel\": true}");
    BuildSelection selection = select(fake, "cpu", same -> same);

    assertThat(against("amd", selection))
        .containsExactly(
            "abi",
            "library_missing",
            "library_missing",
            "target_unknown",
            "driver_too_old",
            "excluded");
    assertThat(against("far", selection))
        .containsExactly("os", "architecture", "no_adapter", "excluded");
    assertThat(against("new", selection)).containsExactly("format");
  }

  @Test
  void aCutOffOrUnlinkablePluginIsRejected() {
    FakeMachine fake = builds(ubuntu().with(MI300X), "gfx942");
    String plugin = "/b/amd/lib/libggml-hip.so";

    fake.bytes(plugin, new ElfFile().needs("libamdhip64.so.7").builtFor("gfx942").bytes());
    assertThat(against("amd", select(fake))).containsExactly("library_missing");
    fake.bytes(plugin, Arrays.copyOf(PLAIN, 900));
    assertThat(against("amd", select(fake))).containsExactly("library_damaged", "target_unknown");
  }

  @Test
  void aTargetWithoutRocblasKernelsIsNotUsable() throws Undecided {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx942", "gfx11-generic")
            .kernels("/b/amd/lib", "gfx1100", "gfx90a");

    assertThat(against("amd", select(fake))).containsExactly("target_not_built");
    assertThat(Inspection.of(fake.host(), HostPath.of("/b/amd")).getFirst().usable().require())
        .hasToString("[gfx1100]");
  }

  @Test
  void aManifestCannotVouchForCodeThatIsNotThere() {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx1100")
            .file("/b/amd/runtime.json", "{\"format\": 1, \"targets\": [\"gfx942\"]}");

    assertThat(against("amd", select(fake))).containsExactly("target_not_built");
  }

  @Test
  void xnackMustMatchWhereTheCodeStatesIt() {
    FakeMachine fake = builds(ubuntu().with(MI300X), "gfx942:xnack+");

    assertThat(chosen(select(fake))).isEqualTo("cpu");
    assertThat(chosen(select(fake.variable("HSA_XNACK", "1")))).isEqualTo("amd");
  }

  @Test
  void anUnreadableMachineIsUnknownAndTheUsersListMendsIt() {
    FakeMachine fake = builds(ubuntu().with(MI300X), "gfx942").unreadable("/sys");

    assertThat(against("amd", select(fake))).containsExactly("target_unknown");
    assertThat(select(fake).leavesGpuIdle()).isTrue();
    assertThat(chosen(select(fake, "auto", seen -> seen.withTarget("gfx942")))).isEqualTo("amd");
  }

  @ParameterizedTest
  @ValueSource(ints = {91600, 90016})
  void anImpossibleKfdVersionNamesNoTarget(int version) {
    FakeMachine fake =
        ubuntu()
            .with(MI300X)
            .file(
                "/sys/class/kfd/kfd/topology/nodes/1/properties",
                "simd_count 4\nlocation_id 768\ngfx_target_version " + version);

    assertThat(GpuEvidence.of(fake.host()).adapters().seen().getFirst().target().whyUnknown())
        .isPresent();
  }

  @Test
  void anOverrideChangesOnlyItsOwnGpuAndTheContradictionIsSaid() {
    FakeMachine fake = builds(ubuntu().with(RX_6700_XT, RX_6700_XT), "gfx1030");
    BuildSelection selection =
        select(fake, "auto", seen -> seen.withOverride("pci:04:00.0=gfx1030", Fact::absent));

    assertThat(selection.chosen().orElseThrow().coverage())
        .extracting(entry -> entry.isCovered().require())
        .containsExactly(false, true);
    assertThat(selection.evidence().notes())
        .singleElement()
        .asString()
        .contains("gfx1030", "gfx1031");
    assertThat(chosen(select(fake.variable("HSA_OVERRIDE_GFX_VERSION", "10.3.0"))))
        .isEqualTo("amd");
  }

  @Test
  void priorityOutranksTheBackendAndATieGoesToTheSmallerId() {
    FakeMachine fake = builds(ubuntu().with(MI300X), "gfx942");

    assertThat(
            chosen(select(fake.file("/b/cpu/runtime.json", "{\"format\": 1, \"priority\": 500}"))))
        .isEqualTo("amd");
    assertThat(
            chosen(
                select(
                    fake.file(
                        "/b/cpu/runtime.json",
                        "{\"format\": 1, \"priority\": 500, \"id\": \"a\"}"))))
        .isEqualTo("a");
  }

  @Test
  void aCudaBuildNeedsADriverOfItsOwnRelease() {
    FakeMachine fake =
        builds(ubuntu(), "gfx942")
            .file("/sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de")
            .file("/sys/bus/pci/devices/0000:01:00.0/class", "0x030000")
            .bytes(
                "/b/nv/libggml-cuda.so",
                new ElfFile().needs("libcudart.so.13").rpath("$ORIGIN").bytes())
            .bytes("/b/nv/libcudart.so.13", PLAIN);

    assertThat(against("nv", select(fake.file("/sys/module/nvidia/version", "570.86"))))
        .containsExactly("driver_too_old");
    assertThat(chosen(select(fake.file("/sys/module/nvidia/version", "580.65")))).isEqualTo("nv");
  }

  @Test
  void aSoftwareRendererIsNoAdapter() {
    String summary =
        "\tdeviceName         = llvmpipe (LLVM 15)\n\tdeviceName         = AMD Radeon RX 6600\n";
    Host host = ubuntu().program("/usr/bin/vulkaninfo", List.of("--summary"), 0, summary).host();

    assertThat(GpuEvidence.of(host).adapters().seen())
        .extracting(DetectedGpu::label)
        .containsExactly("AMD Radeon RX 6600");
  }

  @Test
  void aVulkanBuildNeedsADriverThatIsNotSoftware() {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx1100").bytes("/b/vk/libggml-vulkan.so", PLAIN);
    UnaryOperator<String> manifest = "{\"ICD\": {\"library_path\": \"%s\"}}"::formatted;
    fake.file("/etc/vulkan/icd.d/lvp.json", manifest.apply("/usr/lib/libvulkan_lvp.so"))
        .bytes("/usr/lib/libvulkan_lvp.so", PLAIN);
    assertThat(against("vk", select(fake))).containsExactly("no_adapter");

    fake.file("/etc/vulkan/icd.d/amd.json", manifest.apply("/usr/lib/libvulkan_radeon.so"))
        .bytes("/usr/lib/libvulkan_radeon.so", PLAIN);
    assertThat(chosen(select(fake))).isEqualTo("vk");
  }

  @Test
  void aPlugInGetsItsBaseFromItsProgram() {
    FakeMachine fake =
        builds(ubuntu().with(MI300X), "gfx1100")
            .bytes(
                "/b/plug/libggml-hip.so",
                new ElfFile().needs("libggml-base.so.0").builtFor("gfx942").bytes());

    assertThat(chosen(select(fake))).isEqualTo("plug");
  }

  @Test
  void aBuildWithNoLibraryIsNotSaidToLoad() {
    Host host = ubuntu().file("/b/runtime.json", "{\"format\": 1}").host();

    assertThat(Inspection.of(host, HostPath.of("/b")).getFirst().obstacles().whyIncomplete())
        .isPresent();
  }

  @Test
  void whatCouldNotBeCheckedIsSaidAndNotHeldAgainstABuild() {
    FakeMachine fake = builds(ubuntu().with(MI300X), "gfx942");
    assertThat(select(fake).chosen().orElseThrow().unchecked()).isEmpty();
    assertThat(select(fake).leavesGpuIdle()).isFalse();

    fake.bytes("/b/amd/lib/libggml.so", new ElfFile().needs("libc.so.7").bytes())
        .unreadable("/etc/ld.so.cache");

    assertThat(chosen(select(fake))).isEqualTo("amd");
    assertThat(select(fake).chosen().orElseThrow().unchecked())
        .singleElement()
        .asString()
        .contains("ld.so.cache");
  }

  @Test
  void aLibraryThatMayNotBeReadDoesNotPassForTheCpus() {
    FakeMachine fake = builds(ubuntu(), "gfx942").unreadable("/b/cpu/libggml.so");

    assertThat(against("cpu", select(fake))).containsExactly("library_unreadable");
    assertThat(
            chosen(select(builds(ubuntu().with(MI300X), "gfx942").unreadable("/b/cpu/libggml.so"))))
        .isEqualTo("amd");
    assertThatThrownBy(() -> Builds.understoodAt(fake.host(), HostPath.of("/b/cpu")))
        .hasMessageContaining("/b/cpu/libggml.so may not be read");
    assertThat(
            select(fake.file("/b/cpu/runtime.json", "{\"format\": 1, \"backend\": \"cpu\"}"))
                .chosen()
                .orElseThrow()
                .unchecked())
        .singleElement()
        .asString()
        .contains("may not be read");
  }

  @Test
  void aDriverOfExactlyTheLeastVersionIsEnough() {
    assertThat(
            chosen(
                select(
                    builds(ubuntu().with(MI300X), "gfx942")
                        .file("/b/amd/runtime.json", "{\"format\": 1, \"min_driver\": \"6.14\"}"))))
        .isEqualTo("amd");
  }

  @Test
  void aBuildForAnotherProcessorIsNotAlsoBlamedForItsLibraries() {
    FakeMachine fake =
        builds(ubuntu(), "gfx942")
            .bytes("/b/cpu/libggml.so", new ElfFile().forArm().needs("libgone.so").bytes());

    assertThat(against("cpu", select(fake))).containsExactly("architecture");
  }

  @Test
  void anExclusionQuotesTheChoiceAndAnEmptyIdIsNone() {
    assertThat(
            select(builds(ubuntu(), "gfx942"), "cuda12", same -> same)
                .candidates()
                .getLast()
                .reasons())
        .extracting(Reason::wanted)
        .containsExactly("cuda12");
    assertThatThrownBy(() -> Choice.parse("exact:")).isInstanceOf(Failure.class);
  }

  @Test
  void aProgramHasTheBackendThatItLinksThroughGgml() {
    Host host =
        ubuntu()
            .bytes("/b/llama-server", new ElfFile().needs("libggml.so.0").runpath("/b").bytes())
            .bytes("/b/libggml.so.0", new ElfFile().needs("libggml-vulkan.so.0").bytes())
            .host();

    assertThat(Inspection.of(host, HostPath.of("/b/llama-server")).getFirst().build().backend())
        .isEqualTo(Backend.VULKAN);
  }

  @Test
  void backEndsInDebiansFolderBelongToTheLibraryAndToItsPrograms() {
    Host host =
        ubuntu()
            .bytes(
                "/b/bin/llama-cli", new ElfFile().needs("libggml.so.0").runpath("/b/lib").bytes())
            .bytes("/b/lib/libggml.so.0", new ElfFile().bytes())
            .bytes("/b/lib/ggml/backends0/libggml-vulkan.so", new ElfFile().bytes())
            .host();

    for (String path : List.of("/b/bin/llama-cli", "/b/lib")) {
      assertThat(Builds.at(host, HostPath.of(path)).getFirst().backend()).isEqualTo(Backend.VULKAN);
    }
  }

  @Test
  void aProgramDoesNotLoadIfThePlugInOfItsBackendDoesNot() {
    Host host =
        ubuntu()
            .bytes("/b/llama-cli", new ElfFile().needs("libggml.so.0").runpath("/b").bytes())
            .bytes("/b/libggml.so.0", new ElfFile().bytes())
            .bytes("/b/libggml-hip.so", new ElfFile().needs("libhipblas.so.2").bytes())
            .bytes("/b/libggml-cuda.so", new ElfFile().needs("libcudart.so.12").bytes())
            .host();

    assertThat(Inspection.of(host, HostPath.of("/b/llama-cli")).getFirst().obstacles().seen())
        .extracting(Obstacle::library)
        .containsExactly("libhipblas.so.2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/b/libggml-cpu.so", "/b/libggml-blas.so"})
  void aPlugInIsNotTakenForTheOneBesideIt(String plugin) {
    Host host =
        ubuntu()
            .bytes(plugin, new ElfFile().needs("libggml-base.so").runpath("/b").bytes())
            .bytes("/b/libggml-base.so", new ElfFile().bytes())
            .bytes("/b/libggml-vulkan.so", new ElfFile().bytes())
            .host();

    assertThat(Builds.at(host, HostPath.of(plugin)).getFirst().backend()).isEqualTo(Backend.CPU);
  }
}
