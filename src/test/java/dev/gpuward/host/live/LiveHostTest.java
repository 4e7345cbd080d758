package dev.gpuward.host.live;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.Readings;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.User;
import dev.gpuward.survey.sample.Samples;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveHostTest {
  @TempDir Path folder;

  private Host rooted() {
    return new LiveHost(LocalPaths.toHost(folder), Map.of());
  }

  @Test
  void linksAndDotsNeverLeaveTheRoot() throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("etc")).resolve("passwd"), "inside");
    Files.createSymbolicLink(folder.resolve("absolute"), Path.of("/etc/passwd"));
    Files.createSymbolicLink(folder.resolve("climbing"), Path.of("../../../../../etc"));

    for (String path : List.of("/absolute", "/climbing/passwd", "/../../etc/passwd")) {
      assertThat(rooted().text(HostPath.of(path)).ifKnown()).contains("inside");
    }
  }

  @Test
  void aLoopOfLinksIsUnknown() throws IOException {
    Files.createSymbolicLink(folder.resolve("loop"), Path.of("/loop"));

    assertThat(rooted().text(HostPath.of("/loop")).whyUnknown()).isPresent();
  }

  @Test
  void aNameThatIsNotUtf8CanBeListedAndThenRead() throws Exception {
    Machines.exec("sh", "-c", "echo found > \"$0/$(printf 'caf\\351+')\"", folder);

    assertThat(rooted().list(HostPath.ROOT, "caf*").collect(rooted()::text).seen())
        .containsExactly("found");
  }

  @Test
  void aPipeInPlaceOfAFileIsNotOpened() throws Exception {
    Machines.exec("mkfifo", folder.resolve("pipe"));

    assertThat(rooted().text(HostPath.of("/pipe")).whyUnknown().orElseThrow().reason())
        .contains("not a regular file");
  }

  @Test
  void aProgramThatNeverAnswersIsUnknown() throws IOException {
    HostPath program = LocalPaths.toHost(Machines.script(folder.resolve("stuck"), "sleep 600"));

    assertThat(
            new LiveHost(HostPath.ROOT, System.getenv(), Duration.ofMillis(200))
                .run(program)
                .whyUnknown())
        .map(UnknownReason::kind)
        .contains(UnknownReason.Kind.TIMED_OUT);
  }

  @Test
  void oneStrayByteDoesNotEmptyAnOutput() throws IOException {
    HostPath program =
        LocalPaths.toHost(Machines.script(folder.resolve("noisy"), "printf 'a\\377b'"));

    assertThat(new LiveHost(HostPath.ROOT, Map.of()).run(program).ifKnown().orElseThrow().stdout())
        .startsWith("a")
        .endsWith("b");
  }

  @Test
  void aFileThatHangsIsUnknownAndTheRestIsStillRead() {
    Host machine = healthy().host();
    var asked = new ArrayList<String>();
    Host wedged =
        Machines.answering(
            Os.LINUX,
            question -> {
              asked.add(question.key());
              while (question.subject().endsWith("gpu_busy_percent")) {
                LockSupport.park();
              }
              return machine.ask(question);
            });

    Readings readings =
        new LiveSource(wedged, _ -> {}, Duration.ofSeconds(2))
            .read(host -> new Inventory(host).all().seen().getFirst().readings());

    assertThat(readings.busyPercent().whyUnknown())
        .map(UnknownReason::kind)
        .contains(UnknownReason.Kind.TIMED_OUT);
    assertThat(readings.celsius().ifKnown()).contains(38.0);
    assertThat(asked).doesNotHaveDuplicates();
  }

  @Test
  void aRootGivesWhatItsCaptureGives() throws IOException {
    Path root = Machines.unpack(Samples.named("healthy"), folder);

    assertThat(gpuward("gpus", "--json", "--root", root).result())
        .contains("llama-server")
        .isEqualTo(gpuward("gpus", "--json", "--from", folder).result());
  }

  @Test
  void aFileWithNoAclLetsNobodyElseIn() throws Exception {
    Files.createFile(folder.resolve("plain"));

    assertThat(rooted().aclLetsIn(HostPath.of("/plain"), new User("other", 4321, List.of())))
        .isFalse();
  }

  @Test
  @Tag("programs")
  void aRealAclIsReadWithItsMask() throws Exception {
    Path file = Files.createFile(folder.resolve("kfd"));
    var other = new User("other", 4321, List.of());
    assertThat(Machines.exec("setfacl", "-m", "u:4321:rw", file).stderr()).isEmpty();
    assertThat(rooted().aclLetsIn(HostPath.of("/kfd"), other)).isTrue();

    Machines.exec("setfacl", "-m", "m::r", file);
    assertThat(rooted().aclLetsIn(HostPath.of("/kfd"), other)).isFalse();
  }

  @Test
  void theEnvironmentOfAKernelThreadIsAbsent() {
    var failure = new FileSystemException("/proc/2/environ", null, "No such process");

    assertThat(LiveFiles.failed("/proc/2/environ", failure)).isEqualTo(Answer.ABSENT);
  }
}
