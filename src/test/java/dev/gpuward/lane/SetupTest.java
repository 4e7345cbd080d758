package dev.gpuward.lane;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.lane.Folder.junit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Inputs;
import dev.gpuward.cli.Run;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** `lane init`, `lane add --write`, and edits to what they wrote. */
class SetupTest {
  private static final String WORKFLOW = ".github/workflows/gpu.yml";
  private static final String LABELS = ".github/actionlint.yaml";

  private Folder folder;

  @BeforeEach
  void makeFolder(@TempDir Path root) {
    folder = new Folder(root);
  }

  private Run init(String forms) {
    return gpuward("lane", "init", folder.root(), "--expect", forms);
  }

  private String check() {
    return gpuward("lane", "check", folder.root()).out();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mi300x,mi350p | 2 lanes",
        "nogpu,gfx94X-dcgpu | 1 lane",
        "Radeon RX 7900 XTX,8060s,gfx950:xnack-,NVIDIA H100 PCIe | 4 lanes",
        "mi210,mi250,mi250x | 3 lanes"
      })
  void whatInitWritesPassesTheCheck(String forms, String count) {
    assertThat(init(forms).exit()).isZero();

    assertThat(check()).isEqualTo("No breach of the workflow contract in " + count + ".\n");
    assertThat(
            gpuward(
                    "lane",
                    "judge",
                    folder.write("r.xml", junit("a")),
                    "--expectations",
                    folder.root().resolve("expectations.toml"))
                .out())
        .isEqualTo("The lane passes: 1 pass.\n");
  }

  @Test
  void theActionThatInitWritesIsOurOwn() {
    String action = ".github/actions/setup-gpuward/action.yml";
    init("mi300x");

    assertThat(folder.read(action)).isEqualTo(Inputs.text(Path.of(action)));
  }

  @ParameterizedTest
  @CsvSource({
    ".github/workflows/gpu.yml, is there already",
    "docs/gpu-lanes.md, is there already",
    "expectations.toml, line 1"
  })
  void aFileInTheWayStopsInitBeforeItWritesAnything(String name, String cause) {
    Path file = folder.write(name, "mine: 1\n");

    init("mi300x").isRefused(cause);

    assertThat(Inputs.under(folder.root(), 8, "")).containsExactly(file);
    assertThat(file).hasContent("mine: 1");
  }

  @Test
  void initRefusesWhatItCannotMakeLanesOf() {
    init("nogpu").isRefused("say which GPUs");
    init("mi300x,MI300X").isRefused("twice");
    init("mi999").isRefused("mi999 is not a target");
    gpuward("lane", "init", folder.root(), "--expect", "mi210", "--test", "a\nb: c")
        .isRefused("one line");
    gpuward("lane", "init", folder.root(), "--expect", "mi210", "--source", "a\"b")
        .isRefused("is not the URL");
    assertThat(folder.root()).isEmptyDirectory();
    init("mi300x");
    init("mi350p").isRefused("lane add");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "config-variables: [A]",
        "self-hosted-runner:\n",
        "self-hosted-runner:\n  labels: []\n",
        "self-hosted-runner:\n  labels: [mine, mi300x]\n",
        "self-hosted-runner:\r\n  labels:\r\n  - mine # ours\r\npaths: {}\r\n",
        "self-hosted-runner:\n  labels:\n",
        "\ufeffself-hosted-runner:\n"
      })
  void initKeepsWhatARepositoryHas(String labels) {
    folder.write(LABELS, labels);
    folder.write("expectations.toml", "allow_skips = true");
    folder.write("README.md", "Ours\n<!-- gpuward lanes -->\n<!-- /gpuward lanes -->\n");

    assertThat(init("mi300x,mi350p").err()).isEmpty();

    assertThat(check()).startsWith("No breach");
    assertThat(folder.read(LABELS))
        .containsOnlyOnce("mi300x")
        .containsOnlyOnce("mi350p")
        .containsSubsequence(
            ("labels " + labels).substring(labels.isEmpty() ? 0 : 7).split("\\W+", -1));
    assertThat(folder.read("expectations.toml")).isEqualTo("allow_skips = true");
    assertThat(folder.read("README.md")).startsWith("Ours\n").contains("`mi350p`");
    assertThat(folder.root().resolve("docs")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r"})
  void addedLanesKeepTheContractAndTheFilesLineEnds(String end) {
    init("mi300x,mi350p");
    folder.write(WORKFLOW, folder.read(WORKFLOW).replace("\n", end));

    for (String lane : List.of("nogpu", "r9700")) {
      assertThat(gpuward("lane", "add", lane, folder.root(), "--write").out())
          .startsWith("Added " + lane);
    }

    assertThat(check()).isEqualTo("No breach of the workflow contract in 3 lanes.\n");
    assertThat(folder.read(WORKFLOW).replace(end, "")).doesNotContain("\n");
    assertThat(folder.read(WORKFLOW).replaceFirst("(?s).*  nogpu:(.*)  report:.*", "$1"))
        .contains("runs-on: ubuntu", "--expect nogpu")
        .doesNotContain("preflight");
    assertThat(folder.report("--workflow", folder.root().resolve(WORKFLOW)).out())
        .startsWith("4 of 4 platforms failed");
    gpuward("lane", "add", "nogpu", folder.root(), "--write").isRefused("already");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      quoteCharacter = '`',
      textBlock =
          """
      - run: \\|\\s+python3.* ! `` ! tests
      python3 -m pytest.* ! pip install torch && echo done ! tests
      - run: \\| ! - if: false\\n        run: | ! tests
      --expectations \\S+ ! --allow-skips ! expectations
      --expectations \\S+ ! $0 --allow-skips ! expectations
      --expectations \\S+ ! `` ! expectations
      --expectations \\S+ ! $0 || true ! exit-code
      --expectations \\S+ ! $0||true ! exit-code
      --expectations \\S+ ! $0 && echo fine || echo failed ! exit-code
      --expectations \\S+ ! $0 2>&1 | tee log ! exit-code
      --expectations \\S+ ! $0 & ! exit-code
      --expectations \\S+ ! $0\\n        continue-on-error: true ! exit-code
      --expectations \\S+ ! $0\\n        if: false ! exit-code
      gpuward lane judge.* ! set +e; $0; echo done ! exit-code
      -o lane-results ! $0 || exit 0 ! exit-code
      --only \\S+ ! $0 || true ! exit-code
      path: lane-results ! path: out ! folder
      path: lane-results ! path: lane-results/*.xml ! folder
      -o lane-results ! -o out ! folder
      -o lane-results ! `` ! folder
      (judge \\S+ --platform) \\S+ ! $1 out ! folder
      timeout-minutes: 30 ! $0\\n    defaults: {run: {working-directory: sub}} ! folder
      --expect mi300x ! --expect mi350p ! expect
      --expect mi300x ! --expect gfx950 ! expect
      --expect mi300x ! --expect nogpu ! expect
      --expect mi300x ! --expect mi30x ! expect
      --expect mi300x ! --expect "\\$GPU" ! ``
      --expect mi300x ! $0 --demo server ! expect
      --min-free 16G ! $0 --from=good.tar.gz ! preflight
      gpuward lane judge.* ! if $0; then echo fine; fi ! exit-code
      gpuward lane judge.* ! if $0; then echo fine; else exit 1; fi ! ``
      gpuward lane judge.* ! $0 && echo fine; echo finished ! exit-code
      gpuward lane judge.* ! $0 && echo fine ! ``
      --expect mi300x ! --expect gfx942 ! ``
      --min-free 16G ! --min-fre 16G ! option
      --min-free 16G ! -min-free 16G ! option
      gpuward lane judge.* ! $0; gpuward lane judge b.xml --platfrom lane-results ! option
      gpuward lane judge.* ! $0; gpuward lane judge b.xml --platform lane-results || true ! exit-code
      --only (\\S+) ! --onyl=$1 ! option
      --min-free 16G ! --min-free=16G --\\$EXTRA ! ``
      (?s)linux, mi300x](.*?)--expect mi300x ! linux, rocm-mi300x-8gpu]$1--expect mi325x ! expect
      --expectations \\S+ ! $0 || exit 1 ! ``
      --expectations \\S+ ! $0 | tee log\\n        shell: bash ! ``
      path: lane-results ! path: ./lane-results/** ! ``
      path: lane-results ! path: \\${{ github.workspace }}/lane-results/ ! ``
      -o lane-results ! -o ./lane-results/platform.json ! ``
      python3 -m pytest.* ! FOO=1 ./ci.sh ! ``
      """)
  void anEditThatWeakensOneLaneIsABreach(String pattern, String replacement, String rule) {
    init("mi300x,mi350p");
    String before = folder.read(WORKFLOW);
    String after = before.replaceFirst(pattern, replacement.replace("\\n", "\n"));
    assertThat(after).isNotEqualTo(before);
    folder.write(WORKFLOW, after);

    assertThat(check()).contains(rule.isEmpty() ? "No breach" : "[" + rule + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      textBlock =
          """
      gpuward lane judge.* ! $0 `ls --literal more` ! No breach
      gpuward lane judge.* ! $0 `ls more` --no-such-option ! [option]
      gpuward lane judge.* ! $0 <(find . -name a.xml) ! No breach
      gpuward lane platform.* ! OUT=`$0` ! No breach
      gpuward lane platform(.*) ! OUT=`gpuward lane platform --jsno$1` ! [option]
      --platform lane-results ! --platform `echo lane-results` ! No breach
      """)
  void aCommandInBackticksIsOneWord(String pattern, String replacement, String expected) {
    init("mi300x");
    String before = folder.read(WORKFLOW);
    folder.write(WORKFLOW, before.replaceAll(pattern, replacement));

    assertThat(folder.read(WORKFLOW)).isNotEqualTo(before);
    assertThat(check()).contains(expected);
  }

  @Test
  void aNegatedJudgeIsABreach() {
    init("mi300x");
    folder.write(WORKFLOW, folder.read(WORKFLOW).replaceFirst("gpuward lane judge.*", "'! $0'"));

    assertThat(check()).contains("because `!` comes before it");
  }

  @Test
  void addTakesACardsNameWithSpacesAsInitDoes() {
    init("mi300x");

    gpuward("lane", "add", "navi", folder.root(), "--expect", "RX 9070 XT", "--write");

    assertThat(folder.read(WORKFLOW)).contains("--expect rx-9070-xt -o");
    assertThat(check()).startsWith("No breach");
    gpuward("lane", "add", "RX 7600", folder.root()).isRefused("cannot be a job's id");
  }

  @Test
  void aChainOfTestCommandsIsGroupedAsShellcheckWants() {
    gpuward("lane", "init", folder.root(), "--expect", "mi210", "--test", "cd py && pytest");

    assertThat(folder.read(WORKFLOW)).contains("(cd py && pytest) || test $? = 1");
    assertThat(check()).startsWith("No breach");
  }

  @Test
  void lanesWhoseLabelsNameNoGpuMustStillExpectDifferentOnes() {
    init("mi300x");
    gpuward("lane", "add", "strix", folder.root(), "--expect", "gfx1151", "--write");
    assertThat(check()).startsWith("No breach");

    folder.write(WORKFLOW, folder.read(WORKFLOW).replace("gfx1151", "mi300x"));

    assertThat(check()).contains("strix expects mi300x, as mi300x does on other runners");
  }

  @Test
  void aBuildThatIsLeftIsNotTakenForTheTests() {
    init("mi300x,mi350p");
    folder.write(
        WORKFLOW,
        folder
            .read(WORKFLOW)
            .replace("python3 -m", "cmake --build . && python3 -m")
            .replaceFirst(" && python3.*", ""));

    assertThat(check()).startsWith("1 breach").contains("mi300x has no step that runs tests");
  }

  @Test
  void aLoneLaneCannotTradeItsExpectationsForSkips() {
    init("mi300x");
    folder.write(
        WORKFLOW,
        folder.read(WORKFLOW).replace("--expectations expectations.toml", "--allow-skips"));

    assertThat(check()).contains("[expectations]");
  }
}
