package dev.gpuward.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.host.HostPath;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageChecksTest {
  private static final String CONFIG = "/boot/config-6.14.0-37-generic";
  private static final String HIP = "/opt/rocm-7.2.1/lib/libamdhip64.so.7";

  private final FakeMachine machine = Samples.named("server");

  private StorageReadiness readiness() {
    return StorageReadiness.of(machine.host(), List.of());
  }

  private Optional<Boolean> check(String key) {
    return readiness().checks().stream()
        .filter(check -> check.key().equals(key))
        .findAny()
        .orElseThrow()
        .holds();
  }

  private void capabilities(long... masks) {
    for (int gpu = 0; gpu < masks.length; gpu++) {
      String file = "/sys/class/kfd/kfd/topology/nodes/" + (gpu + 1) + "/properties";
      machine.file(
          file,
          machine.host().text(HostPath.of(file)).ifKnown().orElseThrow()
              + "\ncapability "
              + masks[gpu]);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "amdgpu/6.19.14-2327937.24.04, 6.14.0-37-generic, x86_64: installed | false",
        "amdgpu, 6.19.14-2327937.24.04, 6.8.0, x86_64: installed | false",
        "amdgpu/6.19.14-2327936.24.04, 6.14.0-37-generic, x86_64: installed | true",
        "amdgpu/6.19.14-2400000, 6.8.0, x86_64: installed;amdgpu/6.16.1-2200000, 6.14.0-37-generic, x86_64: installed | true"
      })
  void theConfigDoesNotOverruleTheBitOfARecentDriver(String status, boolean holds) {
    capabilities(1L << 31, 0, 0, 0);
    machine.program("/usr/sbin/dkms", List.of("status", "amdgpu"), 0, status.replace(';', '\n'));

    assertThat(check("p2pdma")).contains(holds);
  }

  @Test
  void whatCouldNotBeReadIsNotFalse() {
    machine.without(CONFIG).unreadable("/proc/kallsyms").capture().exports.clear();

    assertThat(List.of(check("p2pdma"), check("amdgpu"), check("hip_runtime")))
        .containsOnly(Optional.empty());
    assertThat(readiness().isReady()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"1, true", "300000,"})
  void aPackedConfigIsReadButNotWithoutEnd(int lines, @Nullable Boolean holds) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(("CONFIG_PCI_P2PDMA=y\n" + "CONFIG_SOMETHING=y\n".repeat(lines)).getBytes(UTF_8));
    }
    machine.without(CONFIG).bytes("/proc/config.gz", packed.toByteArray());

    assertThat(check("p2pdma")).isEqualTo(Optional.ofNullable(holds));
  }

  @Test
  void aLibraryThatCannotBeAskedIsNotBlamed() {
    machine.file(HIP, "\0hipAmdFileRead\0hipAmdFileWrite\0").capture().exports.clear();

    assertThat(check("hip_runtime")).contains(true);
  }

  @Test
  void whatKeepsTheFastpathOffIsNotPassedInSilence() {
    capabilities(0x40, 0x40, 0x40, 0);
    machine
        .file(FakeMachine.gpu(0) + "/device", "0x74b5")
        .file(FakeMachine.gpu(1) + "/mem_info_vis_vram_total", 1 << 28)
        .variable("HIPFILE_FORCE_COMPAT_MODE", "true")
        .kernel("5.14.0-687.5.1.el9_8.x86_64");

    assertThat(String.join("\n", readiness().warnings()))
        .hasLineCount(5)
        .contains(
            FakeMachine.address(0) + " is a virtual function",
            "no large BAR",
            "not on the one at " + FakeMachine.address(3),
            "COMPAT_MODE",
            "corrupt memory");
  }

  @Test
  void aVirtualFunctionThatOnlyAmdSmiKnowsIsNotMissed() {
    machine.program(
        "/opt/rocm-7.2.1/bin/amd-smi",
        List.of("static", "--asic", "--bus", "--json"),
        0,
        "{\"gpu_data\": [{\"asic\": {\"market_name\": \"New vf\"}, \"bus\": {\"bdf\": \"0000:09:00.0\"}}]}");

    assertThat(readiness().virtualFunctions()).containsExactly("0000:09:00.0");
  }
}
