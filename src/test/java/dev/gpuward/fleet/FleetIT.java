package dev.gpuward.fleet;

import static dev.gpuward.doctor.ServerCases.server;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.cli.Run;
import dev.gpuward.os.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs the image: its launcher, and a daemon. */
class FleetIT {
  static final Path GPUWARD = Path.of("target/gpuward/bin/gpuward").toAbsolutePath();

  @TempDir Path folder;

  @Test
  void theLauncherPassesOnEachVerdict() throws Exception {
    Path node = Machines.pack(server(1), folder.resolve("node.tar.gz"));

    assertThat(Machines.exec(GPUWARD, "fleet", "check", "--from", node).exit()).isZero();
    assertThat(Machines.exec(GPUWARD, "fleet", "check", "--from", node, "--expect-gpus", 2).exit())
        .isEqualTo(1);
    assertThat(Machines.exec(GPUWARD, "fleet", "survey", node, "--expect-gpus", 2).exit())
        .isEqualTo(1);
    assertThat(Machines.exec(GPUWARD, "fleet", "check", "--typo").exit()).isEqualTo(2);
  }

  @Test
  void aJvmThatCannotStartIsNotAnUnfitNode() throws Exception {
    // This image's runtime is a plain JDK, which lacks gpuward's module.
    Path launcher = Files.createDirectory(folder.resolve("bin")).resolve("gpuward");
    Files.copy(GPUWARD, launcher, StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(folder.resolve("runtime"), Path.of(System.getProperty("java.home")));

    Child.Output check = Machines.exec(launcher, "fleet", "check", "--demo");

    assertThat(Machines.exec(launcher, "gpus", "--demo").exit()).isEqualTo(1);
    assertThat(Machines.exec(launcher, "fleet", "survey", folder).exit()).isEqualTo(2);
    assertThat(Machines.exec(launcher, "fleet", "slurm", "--health-check", "--demo").exit())
        .isEqualTo(2);
    assertThat(check.exit()).isEqualTo(2);
    assertThat(check.stdout()).startsWith("unknown: ").hasLineCount(1);
  }

  @Test
  void aJvmThatCrashesPrintsOnlyThatTheNodeIsUnknown() throws Exception {
    // Opening the pipe to write waits until Java has opened it to read the capture.
    String script =
        """
        cd "$1"; mkfifo capture
        "$0" fleet check --from capture &
        exec 3>capture
        kill -SEGV $(cat /proc/$!/task/$!/children)
        wait $!
        """;

    Child.Output check = Machines.exec("sh", "-c", script, GPUWARD, folder);

    assertThat(check.stdout()).startsWith("unknown: ").hasLineCount(1);
    assertThat(check.exit()).isEqualTo(2);
  }

  @Test
  void metricsHaveARealDaemonsLeasesAndNoneOnceItIsDead() throws Exception {
    Path socket = folder.resolve("socket");
    Supplier<String> metrics =
        () -> Run.gpuward("fleet", "metrics", "--demo", "--socket", socket).out();
    assertThat(metrics.get()).doesNotContain("gpuward_daemon_up");

    try (var programs = new Background(folder)) {
      programs.start(GPUWARD, "daemon", "--demo", "--socket", socket);
      programs.await(metrics::get, "gpuward_daemon_up 1.0");
      programs.start(GPUWARD, "run", "--socket", socket, "--gpu", "card0", "--", "sleep", 60);
      programs.await(metrics::get, "gpuward_leases{state=\"active\"} 1.0");
      programs.start(GPUWARD, "run", "--socket", socket, "--gpu", "card0", "--", "true");

      assertThat(programs.await(metrics::get, "gpuward_leases{state=\"waiting\"} 1.0"))
          .containsPattern("gpuward_gpu_leases\\{pci=\"[0-9a-f:.]+\"} 1.0")
          .contains("gpuward_lease_longest_wait_seconds ");
    }
    assertThat(metrics.get()).contains("gpuward_daemon_up 0.0").doesNotContain("gpuward_leases");
  }
}
