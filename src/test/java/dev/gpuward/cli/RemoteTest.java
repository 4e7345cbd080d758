package dev.gpuward.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** --distro and --container, against stand-ins that print what the real programs print. */
class RemoteTest {
  @TempDir Path folder;

  private Run run(Object... words) {
    return Run.with(
        Map.of("PATH", folder.toString(), "WSL_UTF8", "1", "HIP_VISIBLE_DEVICES", "7"), "", words);
  }

  private String utf16(String name, String text) throws IOException {
    return "/bin/cat " + Files.writeString(folder.resolve(name), text, UTF_16LE);
  }

  /** As wsl.exe, it speaks UTF-16LE unless WSL_UTF8 is 1, and -l -v has a translated header. */
  private void installWsl() throws IOException {
    Machines.script(
        folder.resolve("wsl.exe"),
        """
        echo "$*" >> %s/calls
        [ "$WSL_UTF8" = 1 ] && { echo Ubuntu; exit; }
        case "$*" in
          '-l -q') %s ;;
          -l*) %s ;;
          '-d Broken '*) %s; exit 255 ;;
          *) while [ "$1" != --exec ]; do shift; done; shift; exec "$@" ;;
        esac"""
            .formatted(
                folder,
                utf16("names", "Ubuntu\r\nДебиан\r\nBroken\r\n"),
                utf16("table", "  NOM  ÉTAT\r\n* Ubuntu Running\r\n"),
                utf16("error", "Не удалось запустить.\r\nError code: Wsl/Service/E_FAIL\r\n")));
  }

  private List<String> calls() throws IOException {
    return Files.readAllLines(folder.resolve("calls"));
  }

  @Test
  void aDistributionIsReadWithNoJavaInItAndItsVariablesAreUnknown() throws IOException {
    installWsl();
    JsonValue json = run("examine", "--json", "--distro", "Дебиан").json();

    assertThat(json.get("machine").get("kernel").get("value").text())
        .isEqualTo(System.getProperty("os.version"));
    assertThat(
            json.get("environments")
                .items()
                .getFirst()
                .get("HIP_VISIBLE_DEVICES")
                .get("state")
                .text())
        .isEqualTo("unknown");
    assertThat(json.get("source").get("note").text()).contains("reads no profile");
    assertThat(calls().stream().skip(1))
        .hasSizeBetween(1, 12)
        .containsOnly("-d Дебиан --exec /bin/sh -c /bin/sh");
  }

  @Test
  void aBareDistroMeansTheDefaultOne() throws IOException {
    installWsl();

    assertThat(run("gpus", "--distro").exit()).isZero();
    assertThat(calls()).containsOnly("--exec /bin/sh -c /bin/sh");
  }

  @Test
  void theTranslatedHeaderIsNoDistribution() throws IOException {
    installWsl();

    run("doctor", "--distro", "NOM").isRefused("Installed: Ubuntu, Дебиан and Broken.");
  }

  @Test
  void aDistributionThatDoesNotStartIsNeverAReportOnThisMachine() throws IOException {
    installWsl();

    run("doctor", "--distro", "Broken")
        .isRefused("Не удалось запустить. Error code: Wsl/Service/E_FAIL");
  }

  @Test
  void aMissingProgramIsNamed() {
    run("doctor", "--distro").isRefused("wsl.exe");
    run("gpus", "--container", "x").isRefused("docker or podman");
    run("gpus", "--ssh", "x").isRefused("needs the program ssh");
  }

  @Test
  void aContainerIsFoundInWhicheverRuntimeHasIt() throws IOException {
    Machines.script(
        folder.resolve("docker"),
        "echo \"Error response from daemon: No such container: $3\" >&2; exit 1");
    Machines.script(
        folder.resolve("podman"),
        "[ \"$3\" = 'my box' ] && exec /bin/sh; echo \"Error: no container with name or ID \\\"$3\\\" found: no such container\" >&2; exit 125");

    assertThat(
            run("examine", "--json", "--container", "my box")
                .json()
                .get("environments")
                .items()
                .getFirst()
                .get("HIP_VISIBLE_DEVICES")
                .get("value")
                .text())
        .isEqualTo("7");
    assertThat(run("capture", "--container", "my box", "-o", folder.resolve("c.tgz")).out())
        .contains("It replays");
    run("doctor", "--container", "other")
        .isRefused("No such container: other; Error: no container");
  }

  @Test
  void aNameIsNeverTakenForAnOption() throws IOException {
    Machines.script(folder.resolve("ssh"), "exec /bin/sh");

    run("gpus", "--ssh=-V").isRefused("needs a name");
  }

  @Test
  void aConnectionThatDropsHalfWayIsAnError() throws IOException {
    Machines.script(
        folder.resolve("ssh"),
        "/bin/sh | /usr/bin/head -c 200; echo 'Connection reset' >&2; exit 255");

    run("gpus", "--ssh", "box").isRefused("cannot reach box: Connection reset");
  }
}
