package dev.gpuward.cli;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.survey.sample.Model.RAPHAEL;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Bytes;
import dev.gpuward.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** fix on a throwaway root. */
class FixTest {
  private static final String OVERRIDE = "HSA_OVERRIDE_GFX_VERSION";

  @TempDir Path folder;
  private Path root;
  private Path profile;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void plantMachine() throws IOException {
    root =
        Machines.unpack(
            ubuntu()
                .with(RX_7900_XTX)
                .rocm("7.2.1", "gfx1100")
                .file("/opt/rocm/bin/rocminfo", "")
                .file("/home/sam/.bashrc", "# mine"),
            folder);
    profile = root.resolve("home/sam/.bashrc");
    environment.putAll(
        Map.of(
            "HOME",
            "/home/sam",
            "SHELL",
            "/bin/bash",
            "PATH",
            "/usr/bin",
            "XDG_STATE_HOME",
            folder.resolve("state").toString()));
  }

  private Run typing(String answer, String words) {
    return Run.with(
        environment,
        answer,
        Stream.concat(Text.words("fix " + words).stream(), Stream.of("--root", root)).toArray());
  }

  private Run fix(String words) {
    return typing("", words);
  }

  @Test
  void nothingChangesWithoutConsent() {
    assertThat(fix("--dry-run").out()).contains("+ export PATH=\"$PATH\":/opt/rocm/bin");
    assertThat(fix("").exit()).isEqualTo(5);
    assertThat(typing("no\n", "").exit()).isEqualTo(5);
    assertThat(profile).hasContent("# mine");
    assertThat(folder.resolve("state")).doesNotExist();
  }

  @Test
  void aSecondRunChangesNothingAndUndoRestoresEveryByte() throws IOException {
    byte[] original = {-17, -69, -65, '#', -1, '\r', '\n', 'a', '=', '1'};
    Files.write(profile, original);

    assertThat(typing("y\n", "fix-6-path").out()).contains("Done.", "Then open a new");
    byte[] once = Files.readAllBytes(profile);
    assertThat(fix("--yes").out()).contains("made already");
    assertThat(profile).hasBinaryContent(once);
    assertThat(Bytes.toText(once))
        .startsWith(Bytes.toText(original) + "\r\nexport PATH")
        .endsWith("\r\n");
    assertThat(fix("--undo --yes").exit()).isZero();
    assertThat(profile).hasBinaryContent(original);
    assertThat(fix("--undo --yes").out()).contains("no fix to take back");
  }

  @Test
  void linksModeAndOwnerSurvive() throws IOException {
    Path real = Files.move(profile, root.resolve("home/sam/dotfile"));
    Files.createSymbolicLink(profile, Path.of("/home/sam/dotfile"));
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    if (Files.getAttribute(real, "unix:uid").equals(0)) {
      Files.setAttribute(real, "unix:uid", 1234);
    }
    Map<String, Object> before = Files.readAttributes(real, "unix:uid,gid,mode");

    fix("--yes");

    assertThat(profile).isSymbolicLink();
    assertThat(real).content().contains("/opt/rocm/bin");
    assertThat(Files.readAttributes(real, "unix:uid,gid,mode")).isEqualTo(before);
  }

  @Test
  void aHardLinkStaysOne() throws IOException {
    Path twin = Files.createLink(folder.resolve("twin"), profile);

    fix("--yes");

    assertThat(twin).content().contains("/opt/rocm/bin");
  }

  @Test
  void undoRefusesAFileThatHasChangedSince() throws IOException {
    fix("--yes");
    Files.writeString(profile, "new work\n", StandardOpenOption.APPEND);

    assertThat(fix("--undo --yes").exit()).isEqualTo(4);
    assertThat(profile).content().contains("new work", "/opt/rocm/bin");
  }

  @Test
  void aBrokenRecordDoesNotKeepALaterFixFromBeingUndone() throws IOException {
    Files.createFile(
        Files.createDirectories(folder.resolve("state/gpuward/fixes")).resolve("1.json"));

    assertThat(fix("--yes").out()).contains("--undo --root " + root.toRealPath());
    assertThat(fix("--undo --yes").exit()).isZero();
    assertThat(profile).hasContent("# mine");
  }

  @Test
  void undoDeletesAFileThatFixMade() throws IOException {
    Files.delete(profile);
    fix("--yes");
    assertThat(profile).exists();

    fix("--undo --yes");
    assertThat(profile).doesNotExist();
  }

  @Test
  void aRecordOfALaterFormatIsLeftAlone() throws IOException {
    Path record =
        Files.writeString(
            Files.createDirectories(folder.resolve("state/gpuward/fixes")).resolve("1.json"),
            "{\"format\": 2}");

    fix("--undo --yes").isRefused("upgrade gpuward");
    assertThat(record).exists();
  }

  @Test
  void removingAnOverrideKeepsTheProfileValid() throws Exception {
    environment.put(OVERRIDE, "10.3.0");
    Files.writeString(
        profile,
        "export "
            + OVERRIDE
            + "=10.3.0\nif true ' #x'; then # GPU\n  export "
            + OVERRIDE
            + "=\"10.3.0\"\nfi\necho ran\n");

    assertThat(fix("override-wrong --yes").exit()).isZero();
    assertThat(
            Machines.exec("sh", "-c", ". " + profile + "; echo ${" + OVERRIDE + "-unset}").stdout())
        .isEqualTo("ran\nunset\n");
  }

  @Test
  void aLineThatDoesMoreIsNotRemoved() throws IOException {
    environment.put(OVERRIDE, "10.3.0");
    String line = "export " + OVERRIDE + "=10.3.0 KEY=precious";
    Files.writeString(profile, line);

    assertThat(fix("override-wrong --yes").exit()).isEqualTo(4);
    assertThat(profile).hasContent(line);
  }

  @Test
  void aSlurmJobOnlyPrints() {
    environment.put("SLURM_JOB_ID", "7");

    assertThat(fix("--yes").out()).contains("changes nothing here");
    assertThat(profile).hasContent("# mine");
  }

  @Test
  void aGpuIsChosenOnlyWhenItIsNamed() throws IOException {
    Path capture = Machines.pack(ubuntu().with(RAPHAEL, RX_7900_XTX), folder.resolve("c.tgz"));

    assertThat(gpuward("fix", "fix-9", "--dry-run", "--from", capture).out())
        .contains("changes nothing here");
    assertThat(gpuward("fix", "fix-9", "--dry-run", "--from", capture, "--gpu", "gfx1100").out())
        .contains("+ export HIP_VISIBLE_DEVICES=1");
  }

  @Test
  void exitCodesAreThePeers() {
    gpuward("fix", "no-such-entry").isRefused("no check is called");
    gpuward("fix", "--demo", "--yes").isRefused("--dry-run");
    assertThat(gpuward("fix", "fix-4-render-group", "--dry-run", "--demo", "wsl").exit())
        .isEqualTo(3);
    assertThat(gpuward("fix", "wsl-rocdxg-not-linked", "--dry-run", "--demo", "wsl").out())
        .contains("changes nothing here", "sudo ldconfig");
    assertThat(gpuward("fix", "fix-4-render-group", "--dry-run", "--demo").out())
        .contains("usermod -aG render sam");
  }

  @ParameterizedTest
  @Tag("programs")
  @CsvSource({"bash,.bashrc", "zsh,.zshrc", "dash,.profile", "fish,.config/fish/config.fish"})
  void aRealShellReadsWhatWasAdded(String shell, String file) throws Exception {
    environment.put("SHELL", "/usr/bin/" + shell);
    fix("--yes");

    assertThat(
            Machines.exec(
                    "env",
                    "HOME=" + folder,
                    shell,
                    "-c",
                    ". " + root.resolve("home/sam/" + file) + "; printenv PATH")
                .stdout())
        .contains("/usr/bin")
        .endsWith(":/opt/rocm/bin\n");
  }

  @Test
  void onlyTheValueInEffectIsCitedAndRemoved() throws IOException {
    environment.put(OVERRIDE, "10.3.0");
    String others =
        "alias old='%1$s=9.0.0 foo'\nif laptop; then\n export %1$s=11.0.0\nfi\n"
            .formatted(OVERRIDE);
    Files.writeString(profile, others + "export " + OVERRIDE + "=10.3.0\n");

    assertThat(Run.with(environment, "", "doctor", "--root", root).out())
        .contains(".bashrc:5")
        .doesNotContain(".bashrc:1");
    assertThat(fix("override-wrong --yes").exit()).isZero();
    assertThat(profile).content().startsWith(others).doesNotContain("10.3.0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat > run.sh <<'EOF'\n%s\nEOF\n", "old() {\n  %s\n}\n"})
  void aLineThatTheProfileDoesNotRunIsLeft(String around) throws IOException {
    environment.put(OVERRIDE, "10.3.0");
    String line = "export " + OVERRIDE + "=10.3.0";
    Files.writeString(profile, around.replace("%s", line));
    assertThat(fix("override-wrong --yes").exit()).isEqualTo(4);

    Files.writeString(profile, around.replace("%s", "true") + line);
    assertThat(fix("override-wrong --yes").exit()).isZero();
  }

  @Test
  void undoKeepsToItsRoot() throws IOException {
    fix("--yes");
    Path other = Machines.unpack(ubuntu(), Files.createDirectory(folder.resolve("other")));

    assertThat(Run.with(environment, "", "fix", "--undo", "--yes", "--root", other).out())
        .contains("no fix to take back");
    assertThat(profile).content().contains("/opt/rocm/bin");
  }
}
