package dev.gpuward.runtime;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.survey.sample.Model.MI300X;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.cli.Run;
import dev.gpuward.promises.PinFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The AMD path from end to end, on a library that is compiled here and really loaded. */
@Tag("programs")
class StandInTest {
  @TempDir static Path folder;
  private static Path rocm;
  private static Path hip;
  private static Path root;

  @BeforeAll
  static void compileBuilds() throws Exception {
    rocm = compile("rocm/lib/libggml.so").getParent();
    hip = compile("hip/libamdhip64.so.7");
    root = Machines.unpack(ubuntu().with(MI300X, MI300X, RX_7900_XTX), folder.resolve("machine"));
  }

  private static Path compile(String library) throws Exception {
    Path file = folder.resolve(library);
    Files.createDirectories(file.getParent());
    Path source = Path.of(StandInTest.class.getResource("stand-in.c").toURI());
    assertThat(Machines.exec("gcc", "-shared", "-fPIC", "-o", file, source).stderr()).isEmpty();
    return file.getParent();
  }

  private static Run devices(Path build, String mode, Object... more) {
    return Run.with(
        Map.of("STAND_IN", mode),
        "",
        Stream.concat(Stream.of("runtime", "devices", build, "--root", root), Stream.of(more))
            .toArray());
  }

  @Test
  void aGfx942HostWithNoRocminfoPicksTheRocmBuildAndListsItsTwoDevices() {
    Run chosen =
        gpuward("runtime", "select", Tools.folder("llama"), rocm, "--root", root, "--path");
    assertThat(chosen.out()).isEqualTo(rocm + "\n");

    Run listed = devices(Path.of(chosen.out().strip()), "", "--json");
    new PinFile().addFields("runtime devices", listed.out()).areExactly("devices.txt");
    JsonValue json = listed.json();
    assertThat(json.items("devices"))
        .extracting(
            device ->
                String.join(
                    " ",
                    device.get("name").text(),
                    device.get("pci").text(),
                    Sizes.format(device.get("memory_total").asLong())))
        .containsExactly("ROCm0 0000:04:00.0 192 GiB", "ROCm1 0000:03:00.0 192 GiB");
    assertThat(json.items("other_adapters"))
        .singleElement()
        .satisfies(
            adapter -> {
              assertThat(adapter.get("label").text()).isEqualTo("Radeon RX 7900 XTX");
              assertThat(adapter.find("index")).isEmpty();
            });
  }

  @Test
  void aSelectorIsAnsweredInTheRuntimesSpelling() {
    assertThat(devices(rocm, "", "--device", "hip1").out()).isEqualTo("ROCm1\n");
    assertThat(devices(hip, "", "--device", "uuid:GPU-00000000000000a1").out()).isEqualTo("HIP1\n");
  }

  @Test
  void memoryThatHipWillNotTellIsNotInvented() {
    assertThat(devices(hip, "", "--json").json().items("devices"))
        .extracting(device -> device.find("memory_free").map(JsonValue::asLong))
        .containsExactly(Optional.of(96 * Sizes.GIB), Optional.empty());
  }

  @Test
  void anEmptyAnswerStaysEmptyBesideThreeAdapters() {
    Run run = devices(hip, "none", "--json");

    assertThat(run.json().get("devices").items()).isEmpty();
    assertThat(run.exit()).isZero();
  }

  @Test
  void anOldGgmlIsNotReadWithTheNewLayout() {
    assertThat(devices(rocm, "old", "--json").json().items("devices"))
        .extracting(device -> device.get("type").text())
        .containsExactly("accelerator", "accelerator");
  }

  @ParameterizedTest
  @CsvSource({
    "abort, crashed with SIGABRT, 1m",
    "fault, crashed with SIGSEGV, 1m",
    "exit, exited with status 0, 1m",
    "hang, hung, 5s"
  })
  void aLibraryThatDiesOrHangsIsReportedWithItsMessage(String mode, String what, String timeout) {
    Run run = devices(rocm, mode, "--timeout", timeout);

    assertThat(run.out())
        .contains(what + " in ggml_backend_dev_count", "the driver is unwell")
        .doesNotContain("STAND_IN");
    assertThat(run.exit()).isEqualTo(1);
  }

  @Test
  void aHipErrorIsNotAnEmptyList() {
    JsonValue json = devices(hip, "refuse", "--json").json();

    assertThat(json.find("devices")).isEmpty();
    assertThat(json.get("error").text()).contains("hipInit returned hipErrorInsufficientDriver");
  }

  @Test
  void aPluginThatGgmlWouldPassOverInSilenceIsReported() throws Exception {
    Path build = compile("broken/libggml.so");
    Path gone = compile("gone/libgone.so");
    Machines.exec(
        "gcc",
        "-shared",
        "-o",
        build.resolve("libggml-hip.so"),
        "-Wl,--no-as-needed",
        "-L" + gone,
        "-lgone");
    Run run = devices(build, "none");

    assertThat(run.out()).contains("libgone.so: cannot open shared object file");
    assertThat(run.exit()).isEqualTo(1);
  }
}
