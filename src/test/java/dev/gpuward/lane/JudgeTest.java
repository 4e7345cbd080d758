package dev.gpuward.lane;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.lane.Folder.junit;
import static dev.gpuward.survey.sample.Model.MI300X;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.cli.Run;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
  private static final String BUG = "[[known_bug]]\nid = 't::a'\nbug = 'B-1'\n";

  private Folder folder;

  @BeforeEach
  void makeFolder(@TempDir Path root) {
    folder = new Folder(root);
  }

  private Run judge(Path lane, String expectations) {
    return gpuward(
        "lane",
        "judge",
        lane,
        "--platform",
        lane,
        "--expectations",
        folder.write("x.toml", expectations),
        "--json");
  }

  private static String verdictOfA(Run run) {
    return run.json().get("tests").items().stream()
        .filter(test -> test.get("id").text().equals("t::a"))
        .findAny()
        .orElseThrow()
        .get("verdict")
        .text();
  }

  @ParameterizedTest
  @CsvSource({
    "pass, a, pass, 0",
    "pass, a=failure, fail, 1",
    "pass, a=skipped, missing, 1",
    "pass, other, missing, 1",
    "pass, a=flakyFailure, flaky_pass, 0",
    "xfail, a, xpass, 1",
    "xfail, a=failure, xfail, 0",
    "xfail, a=skipped, missing, 1",
    "xfail, other, missing, 1",
    "flaky, a, flaky_pass, 0",
    "flaky, a=failure, xfail, 0",
    "flaky, other, missing, 1",
    "skip, a, unexpected_run, 1",
    "skip, a=failure, unexpected_run, 1",
    "skip, a=skipped, not_applicable, 0",
    "skip, other, not_applicable, 0",
    "lenient, a=skipped, not_applicable, 0",
    "lenient, other, missing, 1"
  })
  void theExitCodeAndTheGridAgreeOnEveryCase(
      String expected, String result, String verdict, int exit) throws IOException {
    String rows =
        switch (expected) {
          case "pass" -> BUG + "when = { wsl = true }";
          case "xfail" -> BUG;
          case "flaky" -> BUG + "flaky = true";
          case "lenient" -> "allow_skips = true\n" + BUG;
          default -> BUG + "[[require]]\nid = 't::a'\nneeds = { gpu = false }";
        };

    Run run = judge(folder.artifact("x", MI300X, junit(result, "ok")), rows);

    assertThat(verdictOfA(run)).isEqualTo(verdict);
    assertThat(run.exit()).isEqualTo(exit);
    assertThat(folder.report().exit()).isEqualTo(exit);
    assertThat(folder.read("out/report.json")).contains("\"verdict\":\"" + verdict + '"');
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          family = 'gfx94X-dcgpu' | xfail
          family = 'gfx950-dcgpu' | fail
          target = 'gfx9*', os = 'linux', bare_metal = true | xfail
          target = 'gfx9*', os = 'windows' | fail
          part = ['mi350p', 'MI300X'] | xfail
          part = 'mi325x' | fail
          tier = 'nightly', facts = { engine = 'vllm' } | xfail
          facts = { engine = 'sglang' } | fail
          """)
  void keysAreAndedAndTestCapabilities(String when, String verdict) throws IOException {
    Path lane =
        folder.artifact(
            "x", MI300X, junit("a=failure"), "--tier", "nightly", "--fact", "engine=vllm");

    assertThat(verdictOfA(judge(lane, BUG + "when = { " + when + " }"))).isEqualTo(verdict);
  }

  @Test
  void theFirstRowThatAppliesWinsAndIdleRowsAreTold() throws IOException {
    Run run =
        judge(
            folder.artifact("x", MI300X, junit("a")),
            BUG + "flaky = true\n" + BUG + "[[known_bug]]\nid = 't::[a]*'\nbug = 2");

    assertThat(verdictOfA(run)).isEqualTo("flaky_pass");
    assertThat(run.json().get("notes").items())
        .singleElement()
        .satisfies(note -> assertThat(note.text()).contains("line 9", "matches no test"));
  }

  @Test
  void anUnknownGpuExcusesNoSkip() throws IOException {
    Path lane =
        folder.artifact(
            "x", "x", FakeMachine.ubuntu().unreadable("/sys"), junit("a=skipped", "ok"));

    Run run = judge(lane, "[[require]]\nid = 't::a'\nneeds = { gpu = true }");

    assertThat(verdictOfA(run)).isEqualTo("missing");
    assertThat(run.out()).contains("cannot be decided");
  }

  @Test
  void aMistakeInTheExpectationsFailsTheGridToo() throws IOException {
    Path lane = folder.artifact("x", MI300X, junit("a"));

    judge(lane, BUG + "when = { famly = 'gfx950' }")
        .isRefused("line 4: famly is not a known key. Did you mean family?");
    judge(lane, BUG + "when = { family = 'gfx95' }").isRefused("gfx95 is not a target");
    judge(lane, BUG + "when = { os = 'wsl' }").isRefused("is not one of linux and windows");
    judge(lane, BUG + "wen = {}").isRefused("Did you mean when?");
    judge(lane, "format = 2").isRefused("reads up to 1");
    assertThat(folder.report().out()).contains("1 of 1 platform failed", "did not finish");
  }

  @Test
  void noTestsIsAFailureAndSoIsNoneThatRan() {
    assertThat(gpuward("lane", "judge", folder.write("a.xml", junit())).exit()).isOne();
    assertThat(
            gpuward("lane", "judge", folder.write("b.xml", junit("a=skipped")), "--allow-skips")
                .exit())
        .isOne();
    assertThat(gpuward("lane", "judge", folder.write("c.xml", junit("a"))).exit()).isZero();
  }

  @Test
  void resultsFromElsewhereTravelWithThePlatform() throws IOException {
    Path lane = folder.artifact("x", MI300X, junit("unjudged"));

    assertThat(
            gpuward(
                    "lane",
                    "judge",
                    folder.write("build/r.xml", junit("a=failure")),
                    "--platform",
                    lane)
                .exit())
        .isOne();
    Files.delete(folder.root().resolve("build/r.xml"));

    assertThat(folder.report("--json").out())
        .contains("t::a", "\"fail\":1")
        .doesNotContain("unjudged");
  }

  @Test
  void anInterruptedRunFailsWhateverTheRowsSay() throws IOException {
    Path lane =
        folder.artifact(
            "x", MI300X, "<testsuite><testcase name='a'/><testcase time='0.000'/></testsuite>");

    Run run = judge(lane, "[[known_bug]]\nid = '*'\nbug = 1\nflaky = true");

    assertThat(run.out()).contains("the run was interrupted");
    assertThat(run.exit()).isOne();
    assertThat(folder.report().exit()).isOne();
  }

  @Test
  void stepsAccumulateAndAFileReplacesOnlyItself() throws IOException {
    Path lane = folder.artifact("x", MI300X, junit());
    Path first = folder.write("unit/r.xml", junit("a=failure"));
    Path second = folder.write("e2e/r.xml", junit("b"));
    gpuward("lane", "judge", first, "--platform", lane);

    assertThat(gpuward("lane", "judge", second, "--platform", lane).exit()).isOne();
    assertThat(folder.report().exit()).isOne();

    folder.write("unit/r.xml", junit("a"));
    assertThat(gpuward("lane", "judge", first, "--platform", lane).out()).contains("2 pass");
    assertThat(folder.report().exit()).isZero();
  }

  @Test
  void eachStepKeepsItsExpectationsUntilThePlatformIsNamedAgain() throws IOException {
    Path lane = folder.artifact("x", MI300X, junit("a=failure"));
    judge(lane, BUG);
    Path other = folder.write("r.xml", junit("b"));

    assertThat(gpuward("lane", "judge", other, "--platform", lane).out()).contains("1 xfail");
    assertThat(folder.report().exit()).isZero();

    folder.artifact("x", MI300X, junit());
    assertThat(gpuward("lane", "judge", other, "--platform", lane).out()).doesNotContain("xfail");
  }
}
