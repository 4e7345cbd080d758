package dev.gpuward.cli;

import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.JsonValue;
import dev.gpuward.binary.Bundle;
import dev.gpuward.binary.ElfFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeCommandTest {
  @TempDir Path folder;

  private Path build(String name, ElfFile library) throws IOException {
    return Files.write(
            Files.createDirectories(folder.resolve(name)).resolve("libggml.so"), library.bytes())
        .getParent();
  }

  private Run select(Object... words) {
    return gpuward(
        Stream.concat(Stream.of("runtime", "select", "--demo", "healthy"), Stream.of(words))
            .toArray());
  }

  @Test
  void aScriptGetsOnlyThePathAndNoneWhenNothingFits() throws IOException {
    Path cpu = build("cpu", new ElfFile());
    Path rocm = build("rocm", new ElfFile().builtFor("gfx942"));

    Run fallen = select(cpu, rocm, "--path");
    assertThat(fallen.out()).isEqualTo(cpu + "\n");
    assertThat(fallen.err())
        .contains("no GPU will be used", "wanted code for gfx1100; found gfx942");
    assertThat(select(cpu, rocm, "--path", "--target", "gfx942").out()).isEqualTo(rocm + "\n");
    for (Run refused :
        List.of(
            select(cpu, rocm, "--path", "--choose", "rocm"),
            select(cpu, rocm, "--path", "--strict"))) {
      assertThat(refused.out()).isEmpty();
      assertThat(refused.exit()).isEqualTo(1);
    }
  }

  @Test
  void aManifestSavedOnWindowsReadsTheSame() throws IOException {
    Path build = build("b", new ElfFile());
    String manifest =
        "{\n\"format\": 1,\n\"id\": \"été\",\n\"libraries\": [\".\\\\libggml.so\"]\n}\n";
    Files.writeString(build.resolve("runtime.json"), manifest);
    Run plain = select(build, "--json");
    Files.writeString(build.resolve("runtime.json"), "\ufeff" + manifest.replace("\n", "\r\n"));

    assertThat(plain.json().get("chosen").get("id").text()).isEqualTo("été");
    assertThat(select(build, "--json")).isEqualTo(plain);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"format": 1, "target": []}            | Did you mean targets?
      {"format": 1, "targets": ["942"]}      | targets[0] must be a target
      {"format": 1, "libraries": ["../x"]}   | inside the build's folder
      {"format": 1, "libraries": ["/x"]}     | inside the build's folder
      {"format": 1, "needs": ["/x"]}         | not a path
      {"format": 1, "backend": "opencl"}     | backend must be cpu
      {"format": 1, "priority": 4294967296}  | priority must be from
      {"id": "x"}                            | format is missing
      {"format": 1, "id": "x                 | not valid JSON
      """)
  void aBadManifestGetsOneLine(String manifest, String cause) throws IOException {
    Files.writeString(folder.resolve("runtime.json"), manifest);

    gpuward("runtime", "select", folder).isRefused(cause);
  }

  @Test
  void wrongUsageGetsOneLine() throws IOException {
    gpuward("runtime", "selct", folder).isRefused("Did you mean select?");
    gpuward("runtime", "select").isRefused("DIR is missing");
    gpuward("runtime", "inspect", folder).isRefused("holds no runtime.json");
    gpuward("runtime", "inspect", folder.resolve("x")).isRefused("no such file");
    gpuward("runtime", "inspect", Files.writeString(folder.resolve("x"), "#!/bin/sh"))
        .isRefused("is a script");
    gpuward("runtime", "inspect", folder, "--path").isRefused("not an option of runtime inspect");
    gpuward("runtime", "devices", folder, "--demo").isRefused("not an option of runtime devices");
    gpuward("runtime", "devices", folder, "--timeout", "5").isRefused("Try --timeout 5s");
    gpuward("runtime", "select", folder, "--choose", "best").isRefused("is not a choice");
    gpuward("runtime", "select", folder, "--target", "gfx11-generic")
        .isRefused("not a GPU's target");
    gpuward("runtime", "select", folder, "--override", "0=gfx942")
        .isRefused("there is no GPU \"0\"");
  }

  @Test
  void aLibraryCannotWriteToTheTerminal() throws IOException {
    Run run = gpuward("runtime", "inspect", build("b", new ElfFile().needs("lib\033[2J.so")));

    assertThat(run.out()).contains("[2J.so").doesNotContain("\033");
  }

  @Test
  void targetsThatCannotAllBeReadAreNullInJson() throws IOException {
    Path build =
        build("b", new ElfFile().gpuCode(Bundle.plain("gfx942"), Bytes.of("x".repeat(64))));
    JsonValue json = gpuward("runtime", "inspect", build, "--json").json();

    assertThat(json.find("targets")).isEmpty();
    assertThat(json.items("targets_seen")).extracting(JsonValue::text).containsExactly("gfx942");
  }
}
