package dev.gpuward.lane;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.lane.Folder.junit;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.Tools;
import dev.gpuward.base.Inputs;
import dev.gpuward.os.Child;
import dev.gpuward.survey.sample.Model;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("programs")
class RealProgramsTest {
  private static final String HOSTILE =
      "</script><img src=x onerror=\"document.title='run'\"><!--{{headline}}";

  private Folder folder;

  @BeforeEach
  void makeFolder(@TempDir Path root) {
    folder = new Folder(root);
  }

  /** Runs the script at the end of the page, and returns what it said. */
  private List<String> inChromium(String script) throws Exception {
    String harness =
        """
        <script>
        const one = (query) => document.querySelector(query);
        const names = () => [...document.querySelectorAll("#rows th")].filter((th) => th.checkVisibility()).map((th) => th.innerText);
        const type = (text) => { one("#filter").value = text; one("#filter").dispatchEvent(new Event("input")); };
        const say = (text) => document.body.append("SAID" + encodeURIComponent(text) + "|");
        """;
    Path page =
        folder.write("driven.html", folder.read("out/index.html") + harness + script + "</script>");
    var command =
        new ArrayList<Object>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-background-networking",
                "--user-data-dir=" + folder.root().resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.addAll(List.of("--dump-dom", page.toUri()));
    Child.Output output = Machines.exec(command.toArray());
    assertThat(output.exit()).as(output.stderr()).isZero();
    return Pattern.compile("SAID([^\"|]*)\\|")
        .matcher(output.stdout())
        .results()
        .map(said -> URLDecoder.decode(said.group(1), UTF_8))
        .toList();
  }

  @Test
  void theGridFiltersExpandsAndKeepsNamesAsText() throws Exception {
    String escaped = HOSTILE.replace("<", "&lt;").replace("'", "&apos;").replace("=", "&#61;");
    Stream<String> passes = IntStream.range(0, 450).mapToObj(i -> "fine" + i);
    folder.artifact(
        "a",
        Model.MI300X,
        junit(
            Stream.concat(passes, Stream.of(escaped + "=failure message='boom " + escaped + "'"))
                .toArray(String[]::new)),
        "--version-of",
        "x=" + HOSTILE);
    folder.report("--lanes", "a," + HOSTILE);

    List<String> said =
        inChromium(
            """
            say(names()[0]); say(names().length);
            one("#more").click(); say(names().length);
            type("FINE449"); say(names());
            type("boom"); say(one("#rows pre"));
            one("#rows button").click(); say(one("#rows pre").checkVisibility() && one("#rows pre").innerText);
            one("#rows button").click(); say(one("#rows pre"));
            type(""); one("#problems").click(); say(one("#count").innerText);
            say(document.images.length + " " + document.title);
            """);

    assertThat(said)
        .containsExactly(
            "t::" + HOSTILE,
            "200",
            "400",
            "t::fine449",
            "null",
            "boom " + HOSTILE,
            "null",
            "1 of 451 tests",
            "0 2 of 2 platforms failed.");
  }

  @Test
  void aRealPytestRunBecomesAGrid() throws Exception {
    Path lane = folder.artifact("a", Model.MI300X, "");
    Path tests =
        folder.write(
            "test_math.py",
            "import pytest\ndef test_add(): pass\n@pytest.mark.parametrize('kind', ['fp8'])\ndef test_gemm(kind): assert 1 == 2\n");
    Path rows =
        folder.write(
            "x.toml",
            "[[known_bug]]\nid = 'test_math::test_gemm[fp8]'\nbug = 'B-1'\nwhen = { target = 'gfx942' }");

    assertThat(
            Machines.exec(
                    "/usr/bin/python3",
                    "-m",
                    "pytest",
                    tests,
                    "--rootdir",
                    folder.root(),
                    "--junitxml",
                    lane.resolve("junit.xml"))
                .exit())
        .isOne();

    assertThat(gpuward("lane", "judge", lane, "--platform", lane, "--expectations", rows).out())
        .isEqualTo("The lane passes: 1 xfail, 1 pass.\n");
    assertThat(folder.report().exit()).isZero();
    assertThat(folder.read("out/index.html")).contains("assert 1 == 2");
  }

  @Test
  void actionlintAcceptsOurWorkflowsAndTheManuals() throws Exception {
    String manual = Inputs.text(Path.of("docs/lanes.md"));
    Path example =
        folder.write(
            ".github/workflows/gpu.yml", manual.replaceFirst("(?s).*?```yaml\n(.*?)```.*", "$1"));
    folder.write("README.md", "<!-- gpuward lanes -->\n<!-- /gpuward lanes -->\n");
    var command =
        new ArrayList<Object>(
            List.of(
                Tools.folder("actionlint").resolve("bin/actionlint"),
                "-config-file",
                ".github/actionlint.yaml",
                example));
    command.addAll(Inputs.under(Path.of(".github/workflows"), 1, ".yml"));

    Child.Output output = Machines.exec(command.toArray());

    assertThat(output.stdout() + output.stderr()).isEmpty();
    assertThat(output.exit()).isZero();
    assertThat(gpuward("lane", "check", folder.root(), "--write").out()).startsWith("No breach");
  }
}
