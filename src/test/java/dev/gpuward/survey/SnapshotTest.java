package dev.gpuward.survey;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Failure;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.doctor.Case;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.DoctorAssert;
import dev.gpuward.doctor.Finding;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest {
  @TempDir Path folder;

  static List<Case> cases() {
    return Case.all();
  }

  private static String unpacked(FakeMachine fake) throws IOException {
    try (var in =
        new GZIPInputStream(
            new ByteArrayInputStream(Snapshot.take(fake.host(), Focus.NONE).archive()))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  private static Diagnosis replay(FakeMachine fake) throws IOException {
    return Doctor.diagnose(
        new Machine(CaptureReader.open(Snapshot.take(fake.host(), Focus.NONE).archive())),
        Inquiry.EVERYTHING);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everyFaultReplaysWithoutThePersonsName(Case example) throws IOException {
    assertThat(replay(example.faulty().get()).checks())
        .anyMatch(check -> check.holds() && check.info().id().equals(example.id()));
    assertThat(unpacked(example.faulty().get())).doesNotContainPattern("\\b[Ss]am\\b");
  }

  @Test
  void secretsStayBehind() throws IOException {
    FakeMachine machine =
        healthy()
            .ollama("gfx1100")
            .process(7, "python", 0, 4096)
            .variable("HF_TOKEN", "SECRET")
            .variable("KUBERNETES_SERVICE_HOST", "SECRET")
            .file("/etc/hostname", "SECRET")
            .file("/proc/7/cmdline", "python --key SECRET")
            .link("/proc/7/fd/3", "/home/sam/SECRET")
            .file("/proc/cmdline", "root=UUID=SECRET systemd.hostname=SECRET iommu=pt")
            .file("/proc/self/mountinfo", "1 1 0:1 / /mnt/share rw - nfs SECRET:/x rw,addr=SECRET")
            .file(
                "/home/sam/.bashrc",
                "alias x=SECRET\nexport HSA_OVERRIDE_GFX_VERSION=11.0.0 KEY=SECRET # SECRET")
            .file(
                "/etc/systemd/system/ollama.service.d/a.conf",
                "Environment=\"HIP_VISIBLE_DEVICES=0\" \"KEY=SECRET\"\nUser=SECRET")
            .file(
                "/etc/apt/sources.list",
                "deb https://me:SECRET@example.org/amdgpu/7.2/ubuntu noble main")
            .file(
                "/etc/passwd",
                "sam:SECRET:1000:1000:SECRET:/home/sam:/bin/bash\nSECRET2:x:1001:1001::/home/SECRET2:/bin/sh")
            .file("/etc/group", "render:x:992:sam,SECRET3\nSECRET4:x:5000:")
            .log(
                "Dec 1 SECRET kernel: amdgpu 0000:03:00.0: ready",
                "Command line: amdgpu.dc=1 SECRET",
                "amdgpu 0000:03:00.0: serial SECRET")
            .program(
                "/usr/bin/rocminfo",
                List.of(),
                0,
                "SECRET is member of render group\nAgent 1\nName: gfx1100\nUuid: GPU-a1b2c3d4e5f60700\nDevice Type: GPU")
            .variable("ROCR_VISIBLE_DEVICES", "GPU-a1b2c3d4");

    assertThat(unpacked(machine))
        .contains("iommu=pt", "HSA_OVERRIDE_GFX_VERSION=11.0.0")
        .doesNotContain("SECRET", "a1b2c3d4", Long.toUnsignedString(0xa1b2c3d4e5f60700L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ubuntu", "dev", "render", "rocm", "lib", "user2", "josé maria"})
  void aNameThatIsAlsoAWordWrecksNothing(String name) throws IOException {
    FakeMachine machine =
        ubuntu()
            .with(RX_7900_XTX)
            .user(name, 1000, 1000L)
            .variable("HOME", "/home/" + name)
            .variable("PWD", "/home/" + name)
            .file("/etc/passwd", name + ":x:1000:1000::/home/" + name + ":/bin/bash")
            .file("/etc/group", "render:x:992:")
            .file(
                "/home/" + name + "/venv/lib/python3.12/site-packages/torch/version.py",
                "__version__ = '2.9.1+cpu'");

    new DoctorAssert(replay(machine))
        .finds("render-group", "torch-not-rocm")
        .advises("usermod -aG render user");
    assertThat(unpacked(machine)).doesNotContain("/home/" + name + "/", "maria");
  }

  @Test
  void aNameIsReplacedWhereverItStands() throws IOException {
    FakeMachine machine =
        healthy()
            .process(7, "sam_train", 0, 4096)
            .variable("PATH", "/etc/profiles/per-user/sam/bin:/sam/bin:/scratch/sam_libs")
            .file(
                "/etc/passwd",
                "sam:x:1000:1000::/home/sam:/bin/bash\ncarol:x:501:20::/srv/carol:/bin/zsh")
            .file(
                "/home/sam/.bashrc",
                "export LD_LIBRARY_PATH=\"/mnt/c/Users/Alice Wong/lib\"\nEnvironmentFile=x KEY=Wong")
            .log("amdgpu 0000:03:00.0: in process sam_train /home/dave/x");

    assertThat(unpacked(machine))
        .contains("user_libs")
        .doesNotContainPattern("(?<![a-zA-Z])(sam|carol|dave|Alice|Wong)(?![a-z])");
  }

  @Test
  void aNameThatOnlyLooksLikeAUuidStaysWhole() throws IOException {
    assertThat(
            unpacked(
                healthy()
                    .file(
                        "/var/lib/dpkg/status",
                        "Package: amdgpu-dkms\nStatus: install ok installed\nVersion: 1")
                    .log("amdgpu: no gpu-device")))
        .contains("amdgpu-dkms", "gpu-device");
  }

  @Test
  void aLibrarysOwnPathsAndTheLoadersCacheGiveNoNameAway() throws IOException {
    FakeMachine machine =
        healthy()
            .bytes(
                FakeMachine.SITE + "/torch/lib/libtorch_hip.so",
                new ElfFile()
                    .runpath("/home/sam/build/lib")
                    .needs("libown.so", "libcached.so", "libgone.so")
                    .bytes())
            .bytes("/home/sam/build/lib/libown.so", new ElfFile().bytes())
            .bytes("/opt/sam/libcached.so", new ElfFile().bytes())
            .bytes(
                "/etc/ld.so.cache",
                ElfFile.loaderCache("/opt/sam/libcached.so", "/srv/SECRET/libother.so"));

    assertThat(replay(machine).findings())
        .singleElement()
        .extracting(Finding::evidence)
        .asString()
        .contains("libgone.so");
    for (String secret : List.of("/sam/", "SECRET")) {
      assertThat(unpacked(machine))
          .doesNotContain(secret, HexFormat.of().formatHex(secret.getBytes(ISO_8859_1)));
    }
  }

  @Test
  void whatWasNeverAskedIsUnknownInARecording() throws IOException {
    Host replay =
        CaptureReader.open(
            Snapshot.take(healthy().variable("EDITOR", "vi").host(), Focus.NONE).archive());

    assertThat(replay.variable("EDITOR").whyUnknown()).isPresent();
    assertThat(replay.stat(HostPath.of("/etc/fstab")).whyUnknown()).isPresent();
    assertThat(replay.variable("HSA_OVERRIDE_GFX_VERSION").isAbsent()).isTrue();
  }

  @Test
  void aCaptureThatWouldNotReplayIsNotWritten() {
    // Redaction drops a log line with a serial number, and this one is evidence.
    FakeMachine machine = healthy().log("amdgpu 0000:03:00.0: serial 1: device lost from bus!");

    assertThatThrownBy(() -> Snapshot.take(machine.host(), Focus.NONE))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("would not replay");
  }

  @Test
  void anExistingFileIsReplacedOnlyOnRequest() throws IOException {
    Path file = Files.writeString(folder.resolve("gpu.tar.gz"), "precious");

    gpuward("capture", "--demo", "-o", file).isRefused("--force");
    assertThat(file).hasContent("precious");
    assertThat(gpuward("capture", "--demo", "-o", file, "--force").out()).contains("It holds");
    assertThat(gpuward("doctor", "--from", file).out()).contains("[render-group]");
  }

  @Test
  void thisMachineReplays() {
    Path file = folder.resolve("live.tar.gz");

    assertThat(gpuward("capture", "-o", file).exit()).isZero();
    assertThat(gpuward("--json", "--from", file).json().get("verdict").text())
        .isEqualTo(gpuward("--json").json().get("verdict").text());
  }
}
