package dev.gpuward.cli;

import static dev.gpuward.Machines.healthy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.Web;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** --ssh against a real sshd of the test's own, on loopback. */
@Tag("programs")
class SshTest {
  @TempDir Path folder;
  private Process sshd;

  /** An ssh that knows the server as "box". Its logins get a banner and that shell. */
  private Map<String, String> serve(String shell) throws Exception {
    int port = Web.freePort();
    Path key = folder.resolve("key");
    Machines.exec("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key);
    Machines.exec("busybox", "--install", "-s", Files.createDirectory(folder.resolve("busybox")));
    Path login =
        Machines.script(
            folder.resolve("login"),
            "echo >> "
                + folder
                + "/logins; echo 'You have mail.'; echo noise >&2; "
                + (shell.equals("busybox") ? "PATH=" + folder + "/busybox exec sh" : "exec dash"));
    Path config =
        Files.writeString(
            folder.resolve("sshd_config"),
            String.join(
                "\n",
                "ListenAddress 127.0.0.1:" + port,
                "HostKey " + key,
                "AuthorizedKeysFile " + key + ".pub",
                "StrictModes no",
                "UsePAM no",
                "PidFile none",
                "Banner " + Files.writeString(folder.resolve("banner"), "Authorised use only\n"),
                "ForceCommand " + login,
                ""));
    sshd = new ProcessBuilder("/usr/sbin/sshd", "-D", "-e", "-f", config.toString()).start();
    assertThat(sshd.errorReader().readLine()).contains("listening");
    Path client =
        Files.writeString(
            folder.resolve("ssh_config"),
            String.join(
                "\n",
                "HostName 127.0.0.1",
                "Port " + port,
                "IdentityFile " + key,
                "IdentitiesOnly yes",
                "IdentityAgent none",
                "StrictHostKeyChecking accept-new",
                "UserKnownHostsFile " + folder.resolve("known"),
                ""));
    Machines.script(folder.resolve("bin/ssh"), "exec /usr/bin/ssh -F " + client + " \"$@\"");
    return Map.of("PATH", folder.resolve("bin").toString());
  }

  @AfterEach
  void stop() throws InterruptedException {
    sshd.destroy();
    sshd.waitFor();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dash", "busybox"})
  void readsAProjectWithAnOddNameInAFewTrips(String shell) throws Exception {
    Path project =
        Files.move(
            Machines.unpack(healthy(), folder.resolve("machine")).resolve("home/sam"),
            folder.resolve("it's $(a) project"));

    JsonValue json =
        Run.with(serve(shell), "", "examine", project, "--json", "--ssh", "box").json();

    assertThat(json.get("torch").get("version").get("value").text()).isEqualTo("2.9.1+rocm7.2");
    assertThat(json.get("stacks").items().getFirst().get("targets").get("value").items())
        .extracting(JsonValue::text)
        .containsExactly("gfx1100");
    assertThat(Files.readAllLines(folder.resolve("logins"))).hasSizeBetween(1, 12);
  }

  @Test
  void aSurveyReadsEachHostAndTellsOfThoseThatAreDown() throws Exception {
    Map<String, String> environment = serve("dash");
    Object[] survey = {"fleet", "survey", "--json", "--ssh", "a,b", "--expect-gpus", 999};

    assertThat(Run.with(environment, "", survey).json().get("machines").items())
        .hasSize(2)
        .allSatisfy(
            row ->
                assertThat(row.get("traits").get("kernel").text())
                    .isEqualTo(System.getProperty("os.version")));
    stop();
    assertThat(Run.with(environment, "", survey).json().get("counts").get("unreachable").asLong())
        .isEqualTo(2);
  }

  @Test
  void aServerThatIsDownIsAnError() throws Exception {
    Map<String, String> environment = serve("dash");
    stop();

    Run.with(environment, "", "doctor", "--ssh", "box").isRefused("Connection refused");
  }
}
