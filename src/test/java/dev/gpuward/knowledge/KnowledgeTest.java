package dev.gpuward.knowledge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Failure;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.doctor.RuleInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnowledgeTest {
  private static final Path BUILT_IN = Path.of("src/main/resources/dev/gpuward/knowledge");

  @TempDir Path config;

  /** The user's tables, of which one is a changed copy of the built-in one. */
  private Knowledge with(String name, UnaryOperator<String> change) throws IOException {
    Path folder = Files.createDirectories(config.resolve("gpuward/tables"));
    Files.writeString(
        folder.resolve(name + ".txt"),
        change.apply(Files.readString(BUILT_IN.resolve(name + ".txt"))));
    return Knowledge.of(Map.of("XDG_CONFIG_HOME", config.toString()));
  }

  private static String withNewGpu(String table, String date) {
    return table.replaceFirst("(?m)^date .*", "date " + date)
        + "abcd\t-\tgfx1201\t-\t-\tRadeon Next\ta test\n";
  }

  @ParameterizedTest
  @CsvSource({
    "75b0, gfx950, mi350x, true",
    "75b3, gfx950, mi355x, true",
    "74b6, gfx942, mi308x, true",
    "74a1, gfx942, mi300x, false",
    "73f0, gfx1102, , false",
    "73ff, gfx1032, , false",
    "1902, gfx1153, , false"
  })
  void aPciIdGivesItsTargetAndItsPart(String id, String gfx, String part, boolean isVirtual) {
    GpuModels.Model model =
        Knowledge.current().gpus().ofDevice(Integer.parseInt(id, 16)).orElseThrow();

    assertThat(model.gfx()).hasToString(gfx);
    assertThat(model.part()).isEqualTo(Optional.ofNullable(part));
    assertThat(model.is(GpuModels.Trait.VIRTUAL)).isEqualTo(isVirtual);
  }

  @ParameterizedTest
  @CsvSource({"11.5.4, gfx1154", "11.5.6, gfx1154", "11.7.0, gfx1170", "11.7.1, gfx1171"})
  void aGraphicsCoreGivesAnIntegratedTarget(String core, String target) {
    GpuModels gpus = Knowledge.current().gpus();
    Gfx gfx = gpus.ofGraphicsCore(core).orElseThrow();

    assertThat(gfx).hasToString(target);
    assertThat(gpus.allAre(gfx, GpuModels.Trait.INTEGRATED)).isTrue();
  }

  @Test
  void aNewerTableOfTheUsersWins() throws IOException {
    Knowledge tables = with("gpus", table -> withNewGpu(table, "2999-01-02"));

    assertThat(tables.gpus().ofDevice(0xabcd).orElseThrow().name()).isEqualTo("Radeon Next");
    assertThat(tables.describe()).isEqualTo("tables of 2999-01-02, with your own gpus.txt");
  }

  @Test
  void anOlderTableIsNotUsedAndThatIsSaid() throws IOException {
    Knowledge tables = with("gpus", table -> withNewGpu(table, "2001-01-02"));

    assertThat(tables.gpus().ofDevice(0xabcd)).isEmpty();
    assertThat(tables.notes())
        .singleElement()
        .asString()
        .contains("gpus.txt of 2001-01-02 is not used");
  }

  @Test
  void aTableSavedOnWindowsReadsAlike() throws IOException {
    Knowledge tables =
        with("gpus", table -> "\ufeff" + withNewGpu(table, "2999-01-02").replace("\n", "\r\n"));

    assertThat(tables.gpus().ofDevice(0xabcd).orElseThrow().name()).isEqualTo("Radeon Next");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
   abcd  -  gfx1201  -  -  Radeon Next | the row has 6 cells, and needs 7
   abcd  -  gfx1201  -  -  Radeon Next  - | the source is missing
   wxyz  -  gfx1201  -  -  Radeon Next  a test | wxyz in the column ids
   abcd  -  navi  -  -  Radeon Next  a test | navi in the column target
   abcd  -  gfx1201  -  fast  Radeon Next  a test | fast in the column traits
   """)
  void aMalformedRowIsRefusedWithItsFileAndLine(String row, String complaint) throws IOException {
    Knowledge tables = with("gpus", table -> table + row + "\n");
    Path file = config.resolve("gpuward/tables/gpus.txt");

    assertThatThrownBy(tables::date)
        .isInstanceOf(Failure.class)
        .hasMessageContainingAll(
            file + " line " + Files.readAllLines(file).size() + ":", complaint);
  }

  @Test
  void aLaterFormatIsRefusedByName() throws IOException {
    assertThatThrownBy(with("floors", table -> table.replace("format 1", "format 2"))::date)
        .hasMessageContaining("floors.txt has format 2");
  }

  /** A user's copy of each table is read in full, which the built-in ones are not. */
  @Test
  void everyBuiltInTableIsWellFormed() throws IOException {
    for (String name : Knowledge.NAMES) {
      assertThat(with(name, table -> table).describe()).contains(name + ".txt");
    }
  }

  @Test
  void everyCauseOfAnErrorMessageIsARule() {
    List<String> ids = Catalog.infos().stream().map(RuleInfo::id).toList();
    List<String> causes = Knowledge.current().errorMessages().causes();

    assertThat(causes).isNotEmpty().isSubsetOf(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
  known-bad | known-bad-release  error  -  9..5  -  -  -  -  upgrade  Title  Advice  a test | 9..5 in the column rocm
  targets | gfx1100  generic  banana  a test | banana in the column value
  """)
  void aValueThatCouldNeverMatchIsRefused(String name, String row, String complaint)
      throws IOException {
    assertThatThrownBy(with(name, table -> table + row + "\n")::date)
        .hasMessageContaining(complaint);
  }

  @Test
  void theManualsExampleIsAccepted() throws IOException {
    String row =
        Files.readAllLines(Path.of("docs/tables.md")).stream()
            .filter(line -> line.contains("gfx1201"))
            .findFirst()
            .orElseThrow();

    assertThat(with("gpus", table -> table + row + "\n").gpus().ofDevice(0x7fff)).isPresent();
  }
}
