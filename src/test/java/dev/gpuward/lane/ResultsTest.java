package dev.gpuward.lane;

import static dev.gpuward.cli.Run.gpuward;
import static dev.gpuward.lane.Folder.junit;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.cli.Run;
import dev.gpuward.lane.result.Outcome;
import dev.gpuward.lane.result.Result;
import dev.gpuward.lane.result.Results;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsTest {
  @TempDir Path root;

  private Path file(String name, String text) {
    return new Folder(root).write(name, text);
  }

  private static String records(Path file) {
    JsonValue records = gpuward("lane", "judge", file, "--json").json().get("records");
    return Stream.of("passed", "failed", "skipped", "flaky")
        .filter(key -> records.get(key).asLong() > 0)
        .map(key -> records.get(key).asLong() + " " + key)
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          <testcase name='a'><error/><skipped/></testcase> | 1 failed
          <testcase name='a'><skipped/><failure/></testcase> | 1 failed
          <testcase name='a'><flakyError><system-out>x</system-out></flakyError></testcase> | 1 passed 1 flaky
          <testcase name='a'><failure/><rerunFailure/><rerunError/></testcase> | 1 failed
          <testcase name='a' status='disabled'/> | 1 skipped
          <testcase name='a' status='fail'/> | 1 failed
          <testcase name='a' status='notrun'><skipped message='SKIP_RETURN_CODE=4'/></testcase> | 1 skipped
          <testcase name='a' status='notrun'><skipped message='Required Files Missing'/></testcase> | 1 failed
          <testsuite><testsuite><testcase name='a'/></testsuite></testsuite><testcase classname='b'/> | 2 passed
          <testcase name='a' status='notrun'/> | 1 failed
          <testcase name='a' status='notrun' result='suppressed'/> | 1 skipped
          <testcase name='a' status='error'/> | 1 failed
          <testcase name='a'><rerunFailure/></testcase> | 1 failed
          <testcase name='a'><rerunError/></testcase> | 1 failed
          <testcase classname='' name=''/> | 1 passed
          <testcase time='0.000'/> | 1 failed
          <testcase name='a'><rerun message='x'/></testcase> | 1 passed 1 flaky
          <testcase name='a'/><testcase name='a'/> | 2 passed
          <testsuite name='pytest'><testcase name='a'/><testcase name='b'/><testcase name='a'/></testsuite> | 3 passed 1 flaky
          <testsuite name='pytest'><testcase name='a'/></testsuite><testsuite name='pytest'><testcase name='a'/></testsuite> | 2 passed
          <error message='set-up died'/><testcase name='a'/> | 1 passed 1 failed
          """)
  void casesAreCountedAndHeadersIgnored(String body, String counts) {
    assertThat(
            records(
                file(
                    "r.xml",
                    "<testsuites><testsuite tests='99'>" + body + "</testsuite></testsuites>")))
        .isEqualTo(counts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'line':3,'steps':[PASSED,{'result':{'status':'undefined'}}]} | 1 failed
          {'line':3,'steps':[PASSED,{'result':{'status':'skipped'}}]} | 1 skipped
          {'line':3,'steps':[PASSED,{'name':'never ran'}]} | 1 skipped
          {'line':3,'steps':[PASSED],'after':[FAILED]} | 1 failed
          {'line':3,'steps':[{'after':[FAILED],'result':{'status':'passed'}}]} | 1 failed
          {'type':'background','line':2,'steps':[FAILED]},{'line':3,'steps':[PASSED]},{'line':9,'steps':[PASSED]} | 1 passed 1 failed
          {'line':3,'steps':[PASSED]},{'type':'background','line':3,'steps':[FAILED]},{'line':9,'steps':[FAILED]} | 2 failed
          """)
  void hooksAndBackgroundsCountForTheirScenario(String elements, String counts) {
    String json =
        "[{'elements':["
            + elements
                .replace("PASSED", "{'result':{'status':'passed'}}")
                .replace("FAILED", "{'result':{'status':'failed'}}")
            + "],'uri':'a.feature'}]";

    assertThat(records(file("r.json", json.replace('\'', '"')))).isEqualTo(counts);
  }

  @Test
  void aScenarioIsKnownByItsTagOrElseItsLine() {
    String json =
        "[{'uri':'a.feature','elements':[{'line':3,'tags':[{'name':'@id:boot'}]},{'line':5,'tags':[{'name':'id:halt'}]},{'line':7}]}]";

    assertThat(Results.read(List.of(file("r.json", json.replace('\'', '"')))).folded())
        .extracting(result -> result.id().toString())
        .containsExactly("boot", "halt", "a.feature:7");
  }

  @Test
  void repeatedIdsFoldAndLookalikesDoNot() {
    Path repeats = file("a.xml", junit("a=failure", "a", "b=skipped", "b"));
    Path alike =
        file(
            "b.xml",
            "<testsuite><testcase classname='x::y' name='z'/><testcase classname='x' name='y::z'/></testsuite>");

    assertThat(Results.read(List.of(repeats, alike)).folded())
        .extracting(Result::outcome)
        .containsExactly(Outcome.FAILED, Outcome.PASSED, Outcome.PASSED, Outcome.PASSED);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8, true", "UTF-16, false", "ISO-8859-1, false", "windows-1252, false"})
  void encodingsAndLineEndsChangeNothing(String encoding, boolean marked) throws IOException {
    String xml =
        (marked ? "\ufeff" : "")
            + "<?xml version='1.0' encoding='"
            + encoding
            + "'?>\n"
            + junit("café=failure", "b");
    Path file =
        Files.write(
            root.resolve("r.xml"), xml.replace("\n", "\r\n").getBytes(Charset.forName(encoding)));

    assertThat(gpuward("lane", "judge", file).out()).contains("1 fail, 1 pass", "t::café");
  }

  @Test
  void aLongLogFullOfEntitiesIsRead() {
    assertThat(
            records(
                file(
                    "r.xml",
                    "<testsuite><testcase><failure>"
                        + "&lt;".repeat(200_000)
                        + "</failure></testcase></testsuite>")))
        .isEqualTo("1 failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      r.xml | <testsuite><testcase name='a'><failure message='@'/></testcase></testsuite> | é&lt;"
      r.xml | <testsuite><!--@--><testcase name='a'><failure/></testcase></testsuite> | é'-a
      r.xml | <testsuite><testcase name='a'><failure><![CDATA[@]]></failure></testcase></testsuite> | <a b='
      r.json | [{"elements":[{"steps":[{"result":{"error_message":"@","status":"failed"}}]}]}] | é\\u00e9\\"\\\\
      """)
  void aLongValueIsCutWhereverInItsEscapesTheLimitFalls(String name, String frame, String piece) {
    for (int shift = 0; shift <= piece.length(); shift++) {
      var heard = new ArrayList<String>();
      Path file = file(name, frame.replace("@", "x".repeat(shift) + piece.repeat(70_000)));

      Results results = Results.read(List.of(file), (_, words) -> heard.add(words));

      assertThat(results.faults()).isEmpty();
      assertThat(heard)
          .singleElement()
          .satisfies(words -> assertThat(words.length()).isLessThan(80_000));
    }
  }

  @Test
  void aLongStringIsCutInJsonOfUtf16Too() throws IOException {
    String json =
        "[{'elements':[{'steps':[{'result':{'error_message':'@','status':'failed'}}]}]}]"
            .replace('\'', '"')
            .replace("@", "x".repeat(200_000));
    Path file = Files.write(root.resolve("r.json"), json.getBytes(StandardCharsets.UTF_16LE));
    var lengths = new ArrayList<Integer>();

    Results.read(List.of(file), (_, words) -> lengths.add(words.length()));

    assertThat(lengths).singleElement().matches(length -> length < 80_000);
  }

  @Test
  void pytestsOwnXfailIsAKnownFailureAndNoRunAtAllIsStillAFailure() {
    assertThat(
            gpuward("lane", "judge", file("a.xml", junit("a=skipped type='pytest.xfail'"))).out())
        .isEqualTo("The lane passes: 1 xfail.\n");
    assertThat(
            gpuward(
                    "lane",
                    "judge",
                    file("b.xml", junit("a=skipped type='pytest.xfail' message='[NOTRUN] x'")))
                .out())
        .contains("no test ran");
  }

  @Test
  void badFilesNameThemselvesAndTheirLine() {
    gpuward("lane", "judge", file("cut.xml", "<testsuite>\n<testcase name='a'/>\n<testc"))
        .isRefused("cut.xml line 3");
    gpuward("lane", "judge", file("cut.json", "[\n{\"elements\": [\n"))
        .isRefused("cut.json line 3");
    gpuward(
            "lane",
            "judge",
            file("dtd.xml", "<!DOCTYPE testsuite [<!ENTITY a 'b'>]>" + junit("&a;")))
        .isRefused("DTD is refused");
    gpuward("lane", "judge", file("pom.xml", "<project/>")).isRefused("its root is <project>");
    gpuward(
            "lane",
            "judge",
            file("deep.xml", "<testsuite>".repeat(500) + "</testsuite>".repeat(500)))
        .isRefused("deep.xml line 1");
    gpuward("lane", "judge", file("empty.xml", "")).isRefused("empty.xml is empty");
    gpuward("lane", "judge", root.resolve("gone.xml")).isRefused("no such file");
  }

  @Test
  void oneBadFileHidesNoOtherAndPassesNothing() {
    Run run = gpuward("lane", "judge", file("a.xml", junit("a")), file("b.xml", "<testsuite>"));

    assertThat(run.out()).startsWith("The lane fails, though not because of a test: 1 pass.");
    assertThat(run.exit()).isEqualTo(2);
  }

  @Test
  void aTeardownErrorDoesNotLoseEitherMessage() {
    Path file = file("r.xml", junit("a=failure message='wrong sum'", "a=error message='leak'"));

    assertThat(Results.read(List.of(file)).folded())
        .extracting(Result::message)
        .containsExactly("wrong sum\n\nleak");
  }

  @Test
  void tooManyResultsAreRefusedBeforeTheyFillTheHeap() {
    gpuward(
            "lane",
            "judge",
            file("r.xml", "<testsuite>" + "<testcase/>".repeat(200_001) + "</testsuite>"))
        .isRefused("past 200000 results");
  }

  @Test
  void aFolderWithOtherFilesSaysToNameTheResults() {
    file("coverage.xml", "<coverage/>");

    assertThat(gpuward("lane", "judge", root).err()).contains("name the result files");
  }

  @Test
  void onlyAHookIsCalledOne() {
    String json =
        "[{'elements':[{'line':1,'steps':[{F}]},{'line':2,'after':[{F}]},{'line':3,'steps':[{'hidden':true,F}]}]}]"
            .replace("F", "'result':{'status':'failed'}")
            .replace('\'', '"');

    assertThat(Results.read(List.of(file("r.json", json))).folded())
        .extracting(Result::message)
        .containsExactly("A step: failed", "A hook: failed", "A hook: failed");
  }
}
