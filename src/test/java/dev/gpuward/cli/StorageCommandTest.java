package dev.gpuward.cli;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.cli.Run.gpuward;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Screen;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.capture.Capture;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.machine.Focus;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.view.StorageText;
import dev.gpuward.survey.Snapshot;
import dev.gpuward.survey.sample.Disks;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Samples;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageCommandTest {
  @TempDir Path folder;

  private Run on(FakeMachine machine, String... words) throws IOException {
    Path capture =
        Machines.pack(machine, Files.createTempDirectory(folder, "c").resolve("machine.tar.gz"));
    return gpuward(Stream.concat(Stream.of(words), Stream.of("--from", capture)).toArray());
  }

  @Test
  void aPathOnParityIsNotPassedBecauseAnotherVolumeQualifies() {
    Run run = gpuward("storage", "/data", "/scratch", "-v", "--demo", "server");

    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.out())
        .contains("md raid5  x md4 is raid5", "Volumes that qualify: / and /scratch.");
    assertThat(gpuward("storage", "/scratch", "--demo", "server").exit()).isZero();
  }

  @Test
  void badUsageIsRefusedInOneLine() {
    gpuward("storage", "/nowhere", "--demo", "server").isRefused("/nowhere does not exist");
    gpuward("storage", "", "--demo", "server").isRefused("empty");
    gpuward("storage", "--demo", "windows").isRefused("for Linux");
    gpuward("ais-check", "-q", "-v").isRefused("cannot be used together");
  }

  @Test
  void aVirtualFunctionWarnsEvenWhenQuietAndLeavesTheExitCode() throws IOException {
    Run run =
        on(Samples.named("server").file(FakeMachine.gpu(0) + "/device", "0x74b5"), "storage", "-q");

    assertThat(run.err()).contains("virtual function");
    assertThat(run.out()).isEmpty();
    assertThat(run.exit()).isZero();
  }

  @Test
  void theFirstLineDoesNotPromiseAFastpathThatAWarningTakesAway() throws IOException {
    assertThat(
            on(Samples.named("server").variable("HIPFILE_FORCE_COMPAT_MODE", "true"), "storage")
                .out())
        .startsWith("hipFile's checks pass on 2 of 3 volumes, but see the warning.");
  }

  @Test
  void scriptsForAisCheckStillFindTheirLines() {
    Run run = gpuward("ais-check", "-v", "--demo", "server");

    assertThat(run.out())
        .startsWith("\nLinux ")
        .contains(
            "libamdhip64.so.7 (AIS supported)\n\nMounted volumes:\nMOUNTPOINT  FSTYPE          DEVICE   BACKING  O_DIRECT  HIPFILE\n")
        .contains("\n\nAIS support in:\n\tKernel P2PDMA support   : True\n")
        .endsWith("\thipFile-capable volume  : True\n");
  }

  @Test
  void anOddMountPointIsProbedWholeAndDoesNotReachTheTerminal() {
    var disks = new Disks(ubuntu());
    Host host =
        disks.mount("/a b\n\r\033[2J\u3000\\040\udcff", "xfs", disks.nvme("pcie")).finish().host();
    var screen = new Screen(Screen.Abilities.PLAIN);

    new StorageText(StorageReadiness.of(host, List.of()), screen).print(true);

    assertThat(screen.toString())
        .doesNotContain("\033", "\r")
        .containsPattern("/a b\\\\x0a\\\\x0d.*040\\\\xff +xfs +nvme0n1 +nvme +yes +yes");
  }

  @Test
  void aCaptureKeepsTheVerdictsAndNotTheSecrets() throws IOException {
    var disks = new Disks(ubuntu());
    disks
        .mount(
            "/home/sam/my data",
            "xfs",
            disks.mapper("LVM-hushid-tpool", "sam-pool", disks.nvme("pcie")))
        .mount("/nfs", "nfs4", "hushhost:/hushshare", "proto=rdma", "addr=192.0.2.7")
        .mount("/box", "overlay", "overlay", "lowerdir=/hushlayer")
        .mount("/safe", "xfs", disks.mapper("CRYPT-LUKS2-hushuuid", "safe", disks.sata()));
    byte[] archive = Snapshot.take(disks.finish().host(), Focus.NONE).archive();

    try (var in = new GZIPInputStream(new ByteArrayInputStream(archive))) {
      assertThat(new String(in.readAllBytes(), ISO_8859_1))
          .doesNotContain("hush", "192.0.2.7")
          .doesNotContainPattern("\\bsam\\b");
    }
    assertThat(
            StorageReadiness.of(CaptureReader.open(archive), List.of())
                .volumes()
                .map(
                    volume ->
                        volume.mount().point() + " " + volume.backing() + " " + volume.fastpath())
                .seen())
        .containsExactly("/home/user/my data lvm yes", "/nfs nfs unverified", "/safe crypt no");
  }

  @Test
  void aPathThatACaptureLacksIsSaidToBeAGuess() throws IOException {
    Path capture = folder.resolve("recorded.tar.gz");
    gpuward("capture", "--demo", "server", "-o", capture);

    assertThat(gpuward("storage", "/scratch/link", "--from", capture).err())
        .contains("by its name alone");
  }

  @Test
  void aBlockDeviceIsNotTakenForAFileInDev() throws IOException {
    FakeMachine machine = Samples.named("server").file("/dev/nvme9n1", "");
    machine
        .capture()
        .nodes
        .put(
            HostPath.of("/dev/nvme9n1"),
            new Capture.Owned(new Node(Node.Type.BLOCK, 0660, 0, 6), List.of()));

    on(machine, "storage", "/dev/nvme9n1").isRefused("name its mount point");
  }
}
