package dev.gpuward.survey;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.cli.Run;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DifferenceTest {
  @TempDir Path folder;

  private Run diff(FakeMachine before, FakeMachine after) throws IOException {
    return gpuward(
        "diff",
        "--json",
        Machines.pack(before, folder.resolve("a.tgz")),
        Machines.pack(after, folder.resolve("b.tgz")));
  }

  private static List<String> facts(Run run) {
    return run.json().items("changes").stream().map(change -> change.get("fact").text()).toList();
  }

  @Test
  void temperaturesPidsAndLogTimesAreNoChange() throws IOException {
    Run run =
        diff(
            healthy().process(1, "a", 0, 4096).log("[ 1.0] amdgpu: ready"),
            healthy()
                .process(2, "b", 0, 8192)
                .load(0, Sizes.GIB, 99, 80, 300)
                .log("[ 2.5] amdgpu: ready")
                .variable("PWD", "/tmp"));

    assertThat(facts(run)).isEmpty();
    assertThat(run.exit()).isZero();
  }

  @Test
  void whatANewFindingCitesComesBeforeADeeperChange() throws IOException {
    Run run =
        diff(healthy(), healthy().kernel("6.17.0-1-generic").variable("HIP_VISIBLE_DEVICES", "3"));

    assertThat(facts(run)).startsWith("HIP_VISIBLE_DEVICES").contains("kernel");
    assertThat(run.json().items("new_findings"))
        .extracting(JsonValue::text)
        .containsExactly("gpu-hidden");
    assertThat(run.exit()).isEqualTo(1);
  }

  @Test
  void whatOneSideCouldNotReadIsNoChange() throws IOException {
    Run run =
        diff(healthy().file("/proc/cmdline", "iommu=pt"), healthy().unreadable("/proc/cmdline"));

    assertThat(run.exit()).isZero();
    assertThat(run.json().items("not_compared"))
        .extracting(JsonValue::text)
        .contains("machine: kernel_options");
  }

  @Test
  void aRedactedCaptureIsLikeItsMachine() {
    Path capture = folder.resolve("c.tgz");
    gpuward("capture", "--demo", "-o", capture);

    assertThat(gpuward("diff", capture, "--demo").out())
        .startsWith("Nothing that matters differs.");
    assertThat(gpuward("diff", capture, "--demo", "healthy").out())
        .contains("went from broken to ready", "gone: You are not in the group");
  }

  @Test
  void thisMachineIsLikeItsCapture() {
    Path capture = folder.resolve("c.tgz");
    gpuward("capture", "-o", capture);

    assertThat(gpuward("diff", capture).exit()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"/home/sam/app/env", "/scratch/sam/user_data/env", "/home/sam/sam-project/env"})
  void theSoftwareThatACaptureWasMadeForIsJudgedOnBothSides(String python) throws IOException {
    String version = python + "/lib/python3.12/site-packages/torch/version.py";
    FakeMachine machine =
        FakeMachine.ubuntu()
            .with(Model.RX_7900_XTX)
            .file(python + "/bin/python", "")
            .file(version, "__version__ = '2.9.0+cpu'\ncuda = None\nhip = None");
    Path whole = Machines.pack(machine, folder.resolve("machine.tgz"));
    Path named = folder.resolve("named.tgz");
    Path plain = folder.resolve("plain.tgz");
    gpuward("capture", "--from", whole, "--python", python, "-o", named);
    gpuward("capture", "--from", whole, "-o", plain);

    assertThat(gpuward("doctor", "--from", named).out()).contains("torch-not-rocm");
    for (Path other : List.of(whole, plain)) {
      assertThat(gpuward("diff", named, other).out()).startsWith("Nothing that matters");
      assertThat(gpuward("diff", other, named).out())
          .startsWith("Nothing that matters")
          .isEqualTo(
              gpuward("diff", other, "--from", named)
                  .out()
                  .replaceFirst("(?s)\\s+This is .*", "\n"));
    }
    assertThat(gpuward("diff", plain, named).out()).contains("could not check", "torch-not-rocm");
  }

  @Test
  void aFindingAboutAFolderThatTheOtherCaptureDidNotRecordIsNotGone() throws IOException {
    FakeMachine machine =
        healthy()
            .bytes("/opt/editor/bin/editor", new ElfFile().needs("libOpenCL.so.1").bytes())
            .bytes("/usr/lib/libOpenCL.so.1", new ElfFile().bytes());
    Path whole = Machines.pack(machine, folder.resolve("machine.tgz"));
    Path named = folder.resolve("named.tgz");
    Path plain = folder.resolve("plain.tgz");
    gpuward("capture", "--from", whole, "--program", "/opt/editor/bin/editor", "-o", named);
    gpuward("capture", "--from", whole, "-o", plain);

    assertThat(gpuward("doctor", "--from", named).out()).contains("[opencl-icd]");
    assertThat(gpuward("diff", named, plain).out()).startsWith("Nothing that matters");
    assertThat(gpuward("diff", plain, named).out()).contains("warning that the earlier");
    assertThat(gpuward("diff", plain, named, "--json").json().get("verdict_after").text())
        .isEqualTo(gpuward("doctor", "--from", named, "--json").json().get("verdict").text())
        .isNotEqualTo("ready");

    Path ofPython = folder.resolve("python.tgz");
    gpuward("capture", "--from", whole, "--python", "/home/sam/venv", "-o", ofPython);
    assertThat(gpuward("diff", named, ofPython).out())
        .startsWith("Nothing that matters")
        .contains("Not compared", "/opt/editor/bin/editor");
  }

  @Test
  void aProgramThatBothCapturesNameIsComparedBesideAFolderThatOnlyOneRecorded() throws IOException {
    String program = "/opt/app/render";
    FakeMachine machine =
        healthy()
            .bytes(program, new ElfFile().needs("libextra.so.1").bytes())
            .file("/opt/notes/todo", "");
    Path lacking = Machines.pack(machine, folder.resolve("lacking.tgz"));
    machine.bytes("/usr/lib/libextra.so.1", new ElfFile().bytes());
    Path whole = Machines.pack(machine, folder.resolve("whole.tgz"));
    Path good = folder.resolve("good.tgz");
    Path bad = folder.resolve("bad.tgz");
    gpuward("capture", "--from", whole, "--program", program, "-o", good);
    gpuward("capture", "--from", lacking, "--program", program, "/opt/notes", "-o", bad);

    assertThat(gpuward("diff", good, bad).out()).contains("new error: render", "/opt/notes");
  }
}
