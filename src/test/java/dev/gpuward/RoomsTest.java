package dev.gpuward;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.gpuward.base.Text;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoomsTest {
  private static final List<String> ROWS =
      List.of(
          "base",
          "os",
          "host",
          "system",
          "knowledge",
          "gpu",
          "binary",
          "software",
          "machine",
          "runtime",
          "doctor storage lease lane",
          "survey",
          "fleet",
          "cli api");
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.gpuward");

  @Test
  void aRoomUsesOnlyRoomsAboveIt() {
    for (int row = 0; row < ROWS.size(); row++) {
      for (String room : Text.words(ROWS.get(row))) {
        String[] closed =
            ROWS.subList(row, ROWS.size()).stream()
                .flatMap(rooms -> Text.words(rooms).stream())
                .filter(other -> !other.equals(room))
                .map(other -> "dev.gpuward." + other + "..")
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage("dev.gpuward." + room + "..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(closed)
            .allowEmptyShould(true)
            .check(SOURCE);
      }
    }
  }

  @Test
  void noCodeLivesOutsideTheRooms() {
    assertThat(SOURCE)
        .allSatisfy(
            type ->
                assertThat(Text.split(type.getPackageName(), '.').get(2))
                    .isIn(Text.words(String.join(" ", ROWS))));
  }

  /** NullAway checks only the packages that are marked. */
  @Test
  void noPackageEscapesTheTypeChecker() {
    assertThat(SOURCE)
        .allSatisfy(
            type ->
                assertThat(type.getPackage().isAnnotatedWith("org.jspecify.annotations.NullMarked"))
                    .as(type.getPackageName())
                    .isTrue());
  }

  @Test
  void readersNeverGoAroundTheHost() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.gpuward.system..", "dev.gpuward.gpu..", "dev.gpuward.doctor..")
        .and()
        .resideOutsideOfPackage("dev.gpuward.doctor.fix..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, ProcessBuilder.class)
        .check(SOURCE);
  }

  @Test
  void noComparatorIsLinkedAnewAtEachStart() {
    noClasses()
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "makes a serializable lambda",
                call ->
                    call.getTargetOwner().isEquivalentTo(Comparator.class)
                        && call.getName().matches("(thenC|c)omparing.*")))
        .because("base.Order starts faster")
        .check(SOURCE);
  }
}
