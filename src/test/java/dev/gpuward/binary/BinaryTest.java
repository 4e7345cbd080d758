package dev.gpuward.binary;

import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Text;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryTest {
  static Fact<Binary> read(byte[] file) {
    return Binary.read(ubuntu().bytes("/f", file).host(), HostPath.of("/f"));
  }

  private static Listing<String> targets(byte[]... bundles) {
    return read(new ElfFile().gpuCode(bundles).bytes())
        .expand(Binary::targets)
        .map(String::valueOf);
  }

  private static ByteBuffer edit(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Test
  void noKindOfBundleIsMissed() throws Undecided {
    Listing<String> found =
        targets(
            Bundle.plain("gfx90a:xnack+", "gfx9-4-generic"),
            Bundle.zstd(2, Bundle.sized(300_000, "gfx1030")),
            Bundle.zstd(3, Bundle.plain("gfx1100")),
            Bundle.zlib(2, Bundle.plain("gfx1201")));

    assertThat(found.require())
        .containsExactly("gfx1030", "gfx1100", "gfx1201", "gfx9-4-generic", "gfx90a:xnack+");
  }

  @Test
  void aBundleOfNoStatedSizeLeavesTheRestUnknown() {
    Listing<String> found = targets(Bundle.zlib(1, Bundle.plain("gfx906")), Bundle.plain("gfx908"));

    assertThat(found.seen()).containsExactly("gfx906");
    assertThat(found.whyIncomplete()).isPresent();
  }

  @Test
  void unreadableGpuCodeIsUnknownAndNotNone() throws Undecided {
    assertThat(targets(new byte[64]).whyIncomplete()).isPresent();
    assertThat(targets(Bundle.plain("gfx-future")).whyIncomplete()).isPresent();
    assertThat(
            read(new ElfFile().section(".rocm_kpack_ref", 0).bytes())
                .require()
                .targets()
                .whyIncomplete())
        .isPresent();
    assertThat(read(new ElfFile().bytes()).require().targets().require()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {24, 32, 40, 48})
  void aBundleThatLiesAboutACountOrASizeIsDamaged(int field) {
    for (long lie : new long[] {-1, Long.MAX_VALUE, 1L << 32}) {
      byte[] bundle = edit(Bundle.plain("gfx942")).putLong(field, lie).array();

      assertThat(targets(bundle).whyIncomplete().orElseThrow().reason()).contains("is damaged");
    }
  }

  @Test
  void aCompressedBundleOfSizeZeroDoesNotLoop() {
    byte[] bundle = edit(Bundle.zstd(3, Bundle.plain("gfx942"))).putLong(8, 0).array();

    assertThat(targets(bundle).whyIncomplete().orElseThrow().reason()).contains("is damaged");
  }

  @Test
  void aFileThatIsCutAnywhereIsNeverTakenForWhole() {
    for (byte[] whole :
        List.of(
            new ElfFile().builtFor("gfx942").bytes(), new PeFile().builtFor("gfx942").bytes())) {
      for (int length = 0; length < whole.length; length += 61) {
        assertThat(read(Arrays.copyOf(whole, length)).expand(Binary::targets).whyIncomplete())
            .isPresent();
      }
    }
  }

  @Test
  void aTableLargerThanTheBudgetIsNotRead() {
    var file = new Ranges(ubuntu().bytes("/f", new byte[1]).host(), HostPath.of("/f"));

    assertThatThrownBy(() -> file.upTo(0, Ranges.BUDGET + 1)).hasMessageContaining("96 MiB");
  }

  @ParameterizedTest
  @CsvSource({
    "gfx90a:xnack-, gfx90a, true",
    "gfx90a:xnack-, gfx90a:xnack+, false",
    "gfx90a, gfx90a:xnack+ gfx90a:xnack-, true",
    "gfx90a, gfx90a:sramecc+, unknown",
    "gfx90a, gfx9-generic, false",
    "gfx90c, gfx9-generic, true",
    "gfx950, gfx9-4-generic, true",
    "gfx1151, gfx11-generic, true",
    "gfx1250, gfx12-generic, false",
    "gfx1250, gfx12-5-generic, unknown",
    "gfx1100, gfx12-5-generic, false",
    "gfx1201, amdgcnspirv, true"
  })
  void codeRunsOnlyWhereProcessorAndFeaturesFit(String gpu, String code, String runs) {
    Listing<GpuTarget> built =
        Listing.of(Text.words(code), "").map(name -> GpuTarget.parse(name).orElseThrow());
    Fact<Boolean> answer =
        Fact.derive("", () -> Fact.known(GpuTarget.parse(gpu).orElseThrow().runsAnyOf(built), ""));

    assertThat(answer.map(String::valueOf).ifKnown().orElse("unknown")).isEqualTo(runs);
  }
}
