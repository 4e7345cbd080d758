package dev.gpuward;

import static dev.gpuward.Machines.healthy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.cli.Run;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The image that `mvn package` makes, and the checkout's launcher. */
class ImageIT {
  @TempDir static Path folder;
  private static Path image;

  @BeforeAll
  static void copyImage() throws Exception {
    image = folder.resolve("a copy");
    assertThat(Machines.exec("cp", "-R", "target/gpuward", image).stderr()).isEmpty();
  }

  private static Path file(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(image.resolve("lib"))) {
      return files.filter(file -> file.toString().endsWith(suffix)).findAny().orElseThrow();
    }
  }

  private static void assertCleanJson(Child.Output output) {
    assertThat(output.stderr()).isEmpty();
    assertThat(JsonValue.parse("stdout", output.stdout().getBytes(UTF_8)).items("gpus")).hasSize(2);
  }

  @Test
  void runsThroughALinkInABareEnvironment() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("link"), image.resolve("bin/gpuward"));

    assertCleanJson(
        Machines.exec(
            "env",
            "-i",
            "JAVA_TOOL_OPTIONS=-verbose:gc -XX:+UseG1GC",
            link,
            "gpus",
            "--demo",
            "--json"));
  }

  @Test
  void theCacheIsAcceptedAndNamedForItsCode() throws Exception {
    String strict =
        Files.readString(image.resolve("bin/gpuward")).replace("-Xlog:disable", "-XX:AOTMode=on");

    assertCleanJson(
        Machines.exec(
            Machines.script(image.resolve("bin/strict"), strict), "gpus", "--demo", "--json"));
    assertThat(file(".main.aot").toString()).containsPattern("gpuward-\\p{XDigit}{16}");
  }

  @Test
  void theModuleHasTheJarsVersionAndTheLibrariesNoticesCanBeRead() throws Exception {
    try (var jar = new JarFile("target/gpuward-all.jar")) {
      String version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");

      assertThat(Machines.exec(image.resolve("bin/gpuward"), "--version").stdout())
          .startsWith("gpuward " + version + " (");
    }
    assertThat(image.resolve("runtime/legal/dev.gpuward/META-INF/NOTICE"))
        .content()
        .contains("Apache Commons");
  }

  @Test
  void aCommandThatDoesNotServeLoadsNoneOfTheHttpLibrary() throws Exception {
    Path talkative =
        Machines.script(
            image.resolve("bin/talkative"),
            Files.readString(image.resolve("bin/gpuward"))
                .replace("-Xlog:disable", "-Xlog:class+load"));
    Path config =
        Files.writeString(
            folder.resolve("served.toml"),
            "[run.a]\nmodels = ['a']\ncommand = ['llama-server', '--port', '${PORT}']");

    for (String words :
        List.of(
            "doctor --demo",
            "config check " + config,
            "serve --help",
            "run --socket /none/s -- true")) {
      assertThat(Machines.exec("sh", "-c", "\"$0\" " + words, talkative).stdout())
          .contains("dev.gpuward.cli.Main")
          .doesNotContain("io.netty");
    }
  }

  @Test
  void theTemporaryFolderIsTheOneThatTheUserNames() throws Exception {
    Child.Output output =
        Machines.exec("env", "TMPDIR=/proc", image.resolve("bin/gpuward"), "why", "--", "true");

    assertThat(output.stderr()).contains("TMPDIR", "cannot write in /proc");
  }

  @Test
  void aTemporaryFolderThatJavaCannotNameIsNotUsed() throws Exception {
    String script =
        "export TMPDIR=\"$1/$(printf 'l\\351')\"; mkdir \"$TMPDIR\"; \"$0\" gpus --demo --json; rmdir \"$TMPDIR\"";

    assertCleanJson(Machines.exec("sh", "-c", script, image.resolve("bin/gpuward"), folder));
  }

  @Test
  void aBrokenCacheSaysNothingOnStdout() throws Exception {
    Path cache = file(".main.aot");
    Path kept = Files.move(cache, folder.resolve("kept"));
    try {
      assertCleanJson(Machines.exec(image.resolve("bin/gpuward"), "gpus", "--demo", "--json"));
      Files.writeString(cache, "cut off");
      assertCleanJson(Machines.exec(image.resolve("bin/gpuward"), "gpus", "--demo", "--json"));
    } finally {
      Files.move(kept, cache, StandardCopyOption.REPLACE_EXISTING);
    }
  }

  @Test
  void aFileNameBeyondAsciiWorksInAnyLocale() throws Exception {
    Child.Output output =
        Machines.exec(
            "env",
            "LC_ALL=C",
            image.resolve("bin/gpuward"),
            "--from",
            Machines.pack(healthy(), folder.resolve("größe.tgz")));

    assertThat(output.stdout()).startsWith("No fault found").matches("\\p{ASCII}*");
  }

  @Test
  void aReaderThatLeavesIsNoErrorAndAFullDiskIs() throws Exception {
    Path gpuward = image.resolve("bin/gpuward");

    assertThat(
            Machines.exec("sh", "-c", "{ \"$0\" explain --markdown; echo $? >&2; } | true", gpuward)
                .stderr())
        .isEqualTo("0\n");
    assertThat(
            Machines.exec("sh", "-c", "\"$0\" explain >/dev/full; echo $? >&2", gpuward).stderr())
        .endsWith("could not be written: no space left on device\n2\n");
  }

  @Test
  void aCaptureAtTheLimitFitsTheHeap() throws Exception {
    Path capture =
        Machines.pack(
            healthy().bytes("/large", new byte[(int) (127 * Sizes.MIB)]),
            folder.resolve("large.tgz"));

    assertThat(Machines.exec(image.resolve("bin/gpuward"), "--from", capture).stdout())
        .startsWith("No fault found");
  }

  @Test
  void theLauncherNamesAMissingMaven() throws Exception {
    Path launcher =
        Files.copy(
            Path.of("gpuward"),
            Files.createDirectory(folder.resolve("checkout")).resolve("gpuward"),
            StandardCopyOption.COPY_ATTRIBUTES);
    Child.Output output = Machines.exec("env", "PATH=" + folder, launcher);

    new Run(output.exit(), output.stdout(), output.stderr()).isRefused("needs Maven");
  }

  @Test
  void theLauncherBuildsOnlyWhenTheSourceIsNewer() throws Exception {
    Path checkout =
        Files.createDirectories(folder.resolve("stale/src/main")).getParent().getParent();
    Files.createDirectory(checkout.resolve("src/build"));
    Path pom = Files.createFile(checkout.resolve("pom.xml"));
    Path launcher =
        Files.copy(
            Path.of("gpuward"), checkout.resolve("gpuward"), StandardCopyOption.COPY_ATTRIBUTES);
    Machines.script(checkout.resolve("target/gpuward/bin/gpuward"), "echo old");
    Machines.script(folder.resolve("tools/mvn"), "exit 1");
    Object[] command = {
      "env",
      "JAVA_HOME=" + System.getProperty("java.home"),
      "PATH=" + folder.resolve("tools") + ":" + System.getenv("PATH"),
      launcher
    };
    assertThat(Machines.exec(command).stdout()).isEqualTo("old\n");

    Files.setLastModifiedTime(pom, FileTime.from(Instant.now().plusSeconds(60)));
    Child.Output stale = Machines.exec(command);

    assertThat(stale.stdout()).isEmpty();
    assertThat(stale.stderr()).contains("the build failed");
  }
}
