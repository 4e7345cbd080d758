package dev.gpuward;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.software.Framework;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final List<String> ROWS =
      List.of(
          "base",
          "os",
          "host",
          "system",
          "knowledge launch",
          "gpu",
          "binary",
          "software",
          "machine",
          "runtime",
          "doctor storage lease lane watch",
          "jobs serve",
          "survey",
          "fleet",
          "cli api");
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.gpuward");

  @Test
  void aPackageUsesOnlyPackagesAboveIt() {
    for (int row = 0; row < ROWS.size(); row++) {
      for (String name : Text.words(ROWS.get(row))) {
        String[] closed =
            ROWS.subList(row, ROWS.size()).stream()
                .flatMap(packages -> Text.words(packages).stream())
                .filter(other -> !other.equals(name))
                .map(other -> "dev.gpuward." + other + "..")
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage("dev.gpuward." + name + "..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(closed)
            .allowEmptyShould(true)
            .check(SOURCE);
      }
    }
  }

  @Test
  void noCodeLivesOutsideTheLayers() {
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
        .resideInAnyPackage(
            "dev.gpuward.system..",
            "dev.gpuward.gpu..",
            "dev.gpuward.binary..",
            "dev.gpuward.software..",
            "dev.gpuward.machine..",
            "dev.gpuward.storage..",
            "dev.gpuward.doctor..")
        .and()
        .resideOutsideOfPackage("dev.gpuward.doctor.fix..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, ProcessBuilder.class)
        .check(SOURCE);
  }

  private static void assertNeverCalled(Class<?> owner, String methods, String reason) {
    noClasses()
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "is " + owner.getSimpleName() + "." + methods,
                call ->
                    call.getTargetOwner().isEquivalentTo(owner) && call.getName().matches(methods)))
        .because(reason)
        .check(SOURCE);
  }

  @Test
  void noComparatorIsLinkedAnewAtEachStart() {
    assertNeverCalled(
        Comparator.class,
        "(thenC|c)omparing.*",
        "it makes a serializable lambda, and base.Order starts faster");
  }

  @Test
  void noDurationIsScaledThroughBigDecimal() {
    assertNeverCalled(
        Duration.class, "(multiplied|divided)By", "the first use of BigDecimal is slow");
  }

  @Test
  void theDoctorsEngineNamesNoVendorAndNoFramework() {
    noClasses()
        .that()
        .resideInAPackage("dev.gpuward.doctor")
        .and()
        .doNotBelongToAnyOf(Catalog.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.gpuward.gpu.amd..", "dev.gpuward.gpu.nvidia..")
        .orShould()
        .dependOnClassesThat()
        .implement(Framework.class)
        .orShould()
        .accessField(Vendor.class, "AMD")
        .orShould()
        .accessField(Vendor.class, "NVIDIA")
        .check(SOURCE);
  }

  @Test
  void noTwoClassesShareAName() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .filteredOn(name -> name.matches("[A-Z].*\\.java"))
          .doesNotHaveDuplicates();
    }
  }
}
