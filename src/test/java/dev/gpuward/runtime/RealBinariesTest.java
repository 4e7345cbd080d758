package dev.gpuward.runtime;

import static dev.gpuward.Machines.windows;
import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.base.Bytes;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.binary.Bundle;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.cli.Run;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.machine.Machine;
import dev.gpuward.os.Child;
import dev.gpuward.survey.sample.FakeMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Libraries that others built: Debian's ROCm, and conda-forge's llama.cpp, clang and DLLs. */
@Tag("programs")
class RealBinariesTest {
  @TempDir Path folder;

  private static List<String> texts(JsonValue json, String key) {
    return json.get(key).items().stream().map(JsonValue::text).toList();
  }

  private static List<String> devices(Map<String, String> environment, Path build) {
    Run run = Run.with(environment, "", "runtime", "devices", build, "--json");
    return run.json().get("devices").items().stream()
        .map(device -> device.get("name").text() + " " + device.get("type").text())
        .toList();
  }

  private static Fact<Obstacle> check(Path program, Map<String, String> environment) {
    Host host = new LiveHost(HostPath.ROOT, environment);
    return LoadCheck.firstObstacle(
        host, LocalPaths.toHost(program), new Machine(host).session(), List.of());
  }

  @Test
  void rocrandsTargetsAreThoseThatItsBytesName() throws Exception {
    Path library = rocm().resolve("librocrand.so.1");
    String ids =
        Machines.exec("grep", "-aoP", "hipv4-amdgcn-amd-amdhsa--\\Kgfx\\w+(:\\w+[+-])*", library)
            .stdout();
    JsonValue json =
        Run.with(
                Map.of("LD_LIBRARY_PATH", rocm().toString()),
                "",
                "runtime",
                "inspect",
                library,
                "--json")
            .json();

    assertThat(texts(json, "targets")).isNotEmpty().hasSameElementsAs(ids.lines().toList());
    assertThat(texts(json, "needs")).contains("libamdhip64.so.5");
    assertThat(json.get("loads").asBoolean()).isTrue();
  }

  @Test
  void hipWithNoVisibleGpuAnswersWithNone() {
    assertThat(devices(Map.of("ROCR_VISIBLE_DEVICES", "-1"), rocm())).isEmpty();
  }

  @Test
  void llamaCppListsLavapipeOnlyWhenItIsAskedTo() {
    String lavapipe = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json";
    Path llama = Tools.folder("llama");

    assertThat(devices(Map.of("VK_ICD_FILENAMES", lavapipe), llama))
        .containsExactly("BLAS accelerator", "CPU cpu");
    assertThat(devices(Map.of("VK_ICD_FILENAMES", lavapipe, "GGML_VK_VISIBLE_DEVICES", "0"), llama))
        .containsExactly("Vulkan0 gpu", "BLAS accelerator", "CPU cpu");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void clangsCompressedBundlesAreRead(int version) throws Exception {
    Path code = Files.write(folder.resolve("code"), Bundle.sized(400_000));
    var bundles = new ArrayList<byte[]>();
    for (String target : List.of("gfx11-generic", "gfx942:sramecc+:xnack-")) {
      Path bundle = folder.resolve("bundle");
      Child.Output made =
          Machines.exec(
              "env",
              "COMPRESSED_BUNDLE_FORMAT_VERSION=" + version,
              Tools.folder("clang").resolve("bin/clang-offload-bundler"),
              "-type=o",
              "-compress",
              "-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--" + target,
              "-input=/dev/null",
              "-input=" + code,
              "-output=" + bundle);
      assertThat(made.stderr()).isEmpty();
      bundles.add(Files.readAllBytes(bundle));
      assertThat(bundles.getLast()).startsWith(Bytes.of("CCOB" + (char) version));
    }
    Path library =
        Files.write(
            folder.resolve("lib.so"),
            new ElfFile().gpuCode(bundles.toArray(byte[][]::new)).bytes());

    assertThat(texts(gpuward("runtime", "inspect", library, "--json").json(), "targets"))
        .containsExactly("gfx11-generic", "gfx942:sramecc+:xnack-");
  }

  @Test
  void theLoadCheckAgreesWithTheLoader() throws Exception {
    Path server = Tools.folder("llama").resolve("bin/llama-server");
    Path moved = Files.copy(server, folder.resolve("moved"), StandardCopyOption.COPY_ATTRIBUTES);

    assertThat(check(server, Map.of()).isAbsent()).isTrue();
    assertThat(Machines.exec(moved, "--version").stderr())
        .contains(
            "shared libraries: " + check(moved, Map.of()).require().library() + ": cannot open");
  }

  @Test
  void anOldLibraryOnTheLibraryPathIsFoundAsTheLoaderFindsIt() throws Exception {
    Path versions = Files.writeString(folder.resolve("versions"), "GLIBCXX_3.4 { global: *; };");
    Machines.exec(
        "gcc",
        "-shared",
        "-o",
        folder.resolve("libstdc++.so.6"),
        "-Wl,--version-script=" + versions,
        "-xc",
        "/dev/null");
    Path library = rocm().resolve("librocrand.so.1");
    Obstacle obstacle = check(library, Map.of("LD_LIBRARY_PATH", folder + ":" + rocm())).require();
    Child.Output loader = Machines.exec("env", "LD_LIBRARY_PATH=" + folder, "ldd", library);

    assertThat(obstacle.kind()).isEqualTo(Obstacle.Kind.TOO_OLD);
    assertThat(loader.stdout() + loader.stderr())
        .contains("version `" + Text.words(obstacle.sentence()).get(2) + "' not found");
  }

  @Test
  void aRealDllsImportsAreMatchedWithARealDllsExports() throws Exception {
    Path dlls = Tools.folder("windows").resolve("Library/bin");
    FakeMachine fake =
        windows()
            .without("/C/Windows/System32")
            .bytes("/C/a/zstd.dll", Files.readAllBytes(dlls.resolve("zstd.dll")));
    Function<FakeMachine, List<String>> obstacles =
        machine ->
            LoadCheck.obstacles(
                    machine.host(),
                    List.of(HostPath.of("/C/a/zstd.dll")),
                    new Machine(machine.host()).session(),
                    List.of())
                .filter(obstacle -> obstacle.library().equals("VCRUNTIME140.dll"))
                .map(obstacle -> obstacle.kind().toString())
                .seen();
    String runtime = "/C/a/vcruntime140.dll";

    assertThat(obstacles.apply(fake)).containsExactly("missing");
    assertThat(
            obstacles.apply(
                fake.bytes(runtime, Files.readAllBytes(dlls.resolve("vcruntime140.dll")))))
        .isEmpty();
    assertThat(
            obstacles.apply(fake.bytes(runtime, Files.readAllBytes(dlls.resolve("concrt140.dll")))))
        .contains("too_old");
  }

  private static Path rocm() {
    return Tools.folder("rocm").resolve("usr/lib/x86_64-linux-gnu");
  }
}
