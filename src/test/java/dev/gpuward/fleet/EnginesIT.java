package dev.gpuward.fleet;

import static dev.gpuward.doctor.ServerCases.server;
import static dev.gpuward.fleet.FleetIT.GPUWARD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.base.Shell;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.ServerCases;
import dev.gpuward.os.Child;
import dev.gpuward.os.Self;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real engines, on loopback or in a network of their own, with made-up GPUs. */
@Tag("programs")
class EnginesIT {
  private static final String COUNTER = FakeMachine.gpu(0).substring(1) + "/ras/umc_err_count";

  @TempDir Path folder;

  private static String succeed(Object... command) throws Exception {
    Child.Output output = Machines.exec(command);
    assertThat(output.exit()).as(output.stdout() + output.stderr()).isZero();
    return output.stdout();
  }

  private static String get(String url) {
    try (InputStream in =
        URI.create(url).toURL().openConnection(java.net.Proxy.NO_PROXY).getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      return e.toString();
    }
  }

  private Path node() throws IOException {
    return Machines.unpack(
        server(2)
            .file(ServerCases.PAGES, "0x00000001 : 0x00001000 : R")
            .file(FakeMachine.gpu(0) + "/vbios_version", "a \"quote\", a \\ and\na line"),
        folder.resolve("node"));
  }

  @Test
  void promtoolPassesTheRulesAndTheMetrics() throws Exception {
    Path promtool = Tools.folder("engines").resolve("usr/bin/promtool");

    assertThat(succeed(promtool, "test", "rules", "deploy/prometheus/gpuward.rules.test.yml"))
        .contains("SUCCESS");
    Path metrics = folder.resolve("gpuward.prom");
    succeed(GPUWARD, "fleet", "metrics", "--root", node(), "--expect-gpus", 3, "-o", metrics);
    succeed("sh", "-c", "\"$0\" check metrics <\"$1\"", promtool, metrics);
  }

  @Test
  void prometheusScrapesAndAFaultFiresAnAlert() throws Exception {
    Path root = node();
    String exporter = Background.address();
    String prometheus = Background.address();
    // The shipped rules, without their waits.
    Files.writeString(
        folder.resolve("rules.yml"),
        Files.readString(Path.of("deploy/prometheus/gpuward.rules.yml"))
            .replaceAll("for: \\d+m", "for: 0s"));
    Files.writeString(
        folder.resolve("prometheus.yml"),
        """
        global: {scrape_interval: 2s, evaluation_interval: 1s}
        rule_files: [rules.yml]
        scrape_configs: [{job_name: gpuward, static_configs: [{targets: ['%s']}]}]
        """
            .formatted(exporter));
    String api = "http://" + prometheus + "/api/v1/";

    try (var programs = new Background(folder)) {
      programs.start(GPUWARD, "fleet", "metrics", "--root", root, "--listen", exporter);
      programs.start(
          Tools.folder("engines").resolve("usr/bin/prometheus"),
          "--config.file=prometheus.yml",
          "--storage.tsdb.path=data",
          "--web.listen-address=" + prometheus);
      programs.await(() -> get(api + "query?query=gpuward_node_fit==1"), exporter);
      assertThat(get(api + "alerts")).contains("success").doesNotContain("GpuNodeUnfit");
      assertThat(get("http://" + exporter + "/other")).contains("FileNotFound");

      Files.writeString(root.resolve(COUNTER), "ue: 1\nce: 4\n");

      assertThat(programs.await(() -> get(api + "alerts"), "GpuNodeUnfit"))
          .contains("\"firing\"", "ras-errors");
    }
  }

  @Test
  void slurmDrainsAndUndrainsAndLeavesAnAdministratorsDrainAlone() throws Exception {
    Path root = node();
    Path work = Files.createDirectory(folder.resolve("work"));
    var command = new ArrayList<Object>(Self.uid() == 0 ? List.of() : List.of("sudo", "-n"));
    command.addAll(
        List.of(
            "unshare",
            "--net",
            "--mount",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            "sh",
            "src/test/resources/one-node-slurm.sh",
            Tools.folder("engines"),
            work,
            GPUWARD,
            root,
            root.resolve(COUNTER)));

    assertThat(succeed(command.toArray()))
        .isEqualTo(
            """
            sound: idle none
            gres: gpu:mi300x:2
            faulty: drain gpuward: ras-errors: Instinct MI300X at 0000:03:00.0 has hardware errors that it could not correct
            unknown: drain gpuward: ras-errors: Instinct MI300X at 0000:03:00.0 has hardware errors that it could not correct
            mended: idle none
            faulty, drained by hand: drain new fans
            mended, drained by hand: drain new fans
            """);
  }

  @Test
  void kubeApiserverAcceptsTheManifestsAndTheLabels() throws Exception {
    Path bin = Tools.folder("kubernetes").resolve("bin");
    String etcd = "http://" + Background.address();
    String api = Background.address();
    succeed("ssh-keygen", "-q", "-t", "ecdsa", "-m", "PEM", "-N", "", "-f", folder.resolve("key"));
    String token = UUID.randomUUID().toString();
    Files.writeString(folder.resolve("tokens"), token + ",admin,1,system:masters\n");
    Path settings = Files.writeString(folder.resolve("kubeconfig"), "");
    Path kubectl =
        Machines.script(
            folder.resolve("kubectl"),
            "exec "
                + Shell.line(
                    List.of(
                        bin.resolve("kubectl"),
                        "--kubeconfig=" + settings,
                        "--cache-dir=" + folder.resolve("cache"),
                        "--server=https://" + api,
                        "--certificate-authority=" + folder.resolve("certs/apiserver.crt"),
                        "--token=" + token))
                + " \"$@\"");
    Path root = node();
    Files.writeString(root.resolve(COUNTER), "ue: 1\n");
    for (int gpu = 0; gpu < 2; gpu++) {
      Files.writeString(
          Path.of(root + FakeMachine.gpu(gpu), "product_name"), "[Odd] name/" + "long ".repeat(20));
    }
    List<String> labels =
        succeed(GPUWARD, "fleet", "labels", "--root", root)
            .lines()
            .filter(line -> !line.startsWith("#"))
            .toList();
    Path node =
        Files.writeString(
            folder.resolve("node.yaml"), "apiVersion: v1\nkind: Node\nmetadata: {name: n1}\n");

    try (var programs = new Background(folder)) {
      programs.start(
          bin.resolve("etcd"),
          "--data-dir=etcd",
          "--log-level=error",
          "--unsafe-no-fsync",
          "--listen-client-urls=" + etcd,
          "--advertise-client-urls=" + etcd,
          "--listen-peer-urls=http://" + Background.address());
      programs.start(
          bin.resolve("kube-apiserver"),
          "--etcd-servers=" + etcd,
          "--bind-address=127.0.0.1",
          "--advertise-address=127.0.0.1",
          "--secure-port=" + Text.split(api, ':').getLast(),
          "--endpoint-reconciler-type=none",
          "--cert-dir=certs",
          "--token-auth-file=tokens",
          "--authorization-mode=RBAC",
          "--allow-privileged",
          "--service-cluster-ip-range=10.0.0.0/24",
          "--service-account-issuer=test",
          "--service-account-key-file=key",
          "--service-account-signing-key-file=key");
      programs.await(() -> Machines.exec(kubectl, "get", "--raw=/readyz").stdout(), "ok");

      assertThat(succeed(kubectl, "apply", "--validate=strict", "-k", "deploy/kubernetes"))
          .contains("daemonset.apps/gpuward created");
      // The server learns of a new role a moment after it has stored it.
      programs.await(
          () ->
              Machines.exec(
                      kubectl,
                      "auth",
                      "can-i",
                      "patch",
                      "nodes",
                      "--subresource=status",
                      "--as=system:serviceaccount:kube-system:gpuward")
                  .stdout(),
          "yes");
      succeed(kubectl, "create", "-f", node);
      succeed(Stream.concat(Stream.of(kubectl, "label", "node", "n1"), labels.stream()).toArray());
      assertThat(succeed(kubectl, "get", "node", "n1", "--show-labels"))
          .contains(labels)
          .contains("health=unfit", "product=Odd-name-long");
    }
  }
}
