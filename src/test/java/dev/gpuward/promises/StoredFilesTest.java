package dev.gpuward.promises;

import static dev.gpuward.base.Sizes.GIB;
import static dev.gpuward.cli.Run.gpuward;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.cli.Run;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Config;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.lease.DaemonOptions;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.jobs.store.Job;
import dev.gpuward.jobs.store.JobSpec;
import dev.gpuward.jobs.store.JobStore;
import dev.gpuward.jobs.store.QueueFolder;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.lease.history.HistoryQuery;
import dev.gpuward.lease.journal.Recovery;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.runtime.Backend;
import dev.gpuward.runtime.Manifest;
import dev.gpuward.survey.sample.FakeMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The second promise. Each sample was written or accepted by the release that brought its format,
 * and is never edited.
 */
class StoredFilesTest {
  private static final Path STORED = PinFile.FOLDER.resolve("stored");

  @TempDir Path folder;

  private Path copy(String sample, String name, UnaryOperator<String> change) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(
        folder.resolve(name), change.apply(Files.readString(STORED.resolve(sample))));
  }

  private Run inFolder(String line) {
    return Run.with(
        Map.of("XDG_STATE_HOME", folder.toString()),
        "",
        Text.words(line).stream().map(word -> word.replace("@", folder + "/")).toArray());
  }

  private static List<String> texts(List<JsonValue> items, String... keys) {
    return items.stream()
        .map(item -> Stream.of(keys).map(key -> item.get(key).text()).collect(joining(" ")))
        .toList();
  }

  @Test
  void aCaptureStillGivesItsGpusItsFaultsAndItsVolumes() {
    Path capture = STORED.resolve("capture-1.tar.gz");

    JsonValue gpus = gpuward("gpus", "--json", "--from", capture).json();
    assertThat(texts(gpus.items("gpus"), "gfx")).hasSize(4).containsOnly("gfx942");
    assertThat(texts(gpus.items("processes"), "program", "pci"))
        .containsExactly("vllm 0000:03:00.0");
    assertThat(texts(gpuward("--json", "--from", capture).json().items("findings"), "id"))
        .contains("ras-errors", "numa-balancing");
    assertThat(
            texts(
                gpuward("storage", "--json", "--from", capture).json().items("volumes"),
                "mountpoint",
                "fastpath"))
        .contains("/ yes", "/data no", "/scratch yes");
  }

  @Test
  void aCaptureStillSaysWhatItWasMadeFor() throws IOException {
    String named = Files.readString(STORED.resolve("gpuward-named-1.json"));

    Focus focus = FocusFile.in(FakeMachine.ubuntu().file("/gpuward-named.json", named).host());

    assertThat(Stream.of(focus.folder(), focus.python(), focus.program(), focus.gpu()))
        .map(value -> value.orElseThrow().toString())
        .containsExactly("/home/user/app", "/home/user/app/env", "/home/user/app/run", "card1");
  }

  @Test
  void aConfigStillMeansWhatItDid() {
    Path file = STORED.resolve("config-1.toml");
    Settings settings = new Settings(Arguments.NONE, Map.of(), Config.read(file), Optional.empty());

    assertThat(gpuward("config", "check", file).out())
        .contains(
            "run.train: a job, 12 GiB, batch",
            "run.chat: custom at http://127.0.0.1:18080, a whole card, foreground, front localhost:8080",
            "claim.games: holds",
            "claim.blender: tracks",
            "adopt.ollama: ollama at http://127.0.0.1:11435");
    assertThat(new DaemonOptions(settings).policy())
        .isEqualTo(
            new dev.gpuward.lease.core.DaemonPolicy(
                GIB, 20_000, 60_000, true, List.of("gnome-shell", "Xorg"), 3 * GIB));
    assertThat(
            texts(
                gpuward("fleet", "check", "--demo", "server", "--config", file, "--json")
                    .json()
                    .items("faults"),
                "id"))
        .containsExactly("gpus-missing");
  }

  @Test
  void aJournalStillGivesItsLeases() {
    Recovery recovery = Recovery.read(STORED.resolve("journal-1.jsonl"), "boot");

    assertThat(recovery.damage()).isEmpty();
    assertThat(recovery.stored().leases())
        .extracting(
            lease ->
                lease.name()
                    + " "
                    + lease.role()
                    + " "
                    + lease.stage()
                    + " "
                    + lease.members().alive().size())
        .containsExactly("train job active 1", "hold hold active 0", "next job waiting 0");
  }

  @Test
  void aQueueStillGivesItsJobsAndAllThatItTakesToRunThem() throws IOException {
    var queue = new QueueFolder(folder);
    Files.copy(STORED.resolve("jobs-1.db"), queue.database());

    try (var store = new JobStore(queue)) {
      assertThat(store.all())
          .extracting(
              job ->
                  job.name()
                      + " "
                      + job.state()
                      + " "
                      + job.run().flatMap(Job.Run::exitCode).orElse(null))
          .containsExactly(
              "first done 0", "second failed 3", "train queued null", "eval queued null");
      assertThat(store.isPaused()).isTrue();
      assertThat(store.dependencies()).isEqualTo(Map.of(4L, List.of(3L)));
      JobSpec train = store.spec(3);
      assertThat(
              List.of(
                  train.command(),
                  train.folder(),
                  train.lease().gpus(),
                  train.lease().terms().needs(),
                  train.timeLimit(),
                  train.requeues()))
          .containsExactly(
              List.of("sleep", "60"),
              "/srv",
              List.of("card1"),
              Optional.of(8 * GIB),
              Optional.of(7_200_000L),
              true);
      assertThat(train.environment()).contains("RATE=1e-3");
    }
  }

  @Test
  void aHistoryStillGivesItsLeases() throws IOException {
    Path file = Files.copy(STORED.resolve("history-1.db"), folder.resolve("history.db"));

    assertThat(new HistoryQuery(0, Optional.empty(), Optional.empty()).readFrom(file))
        .extracting(
            lease ->
                lease.get("name").text()
                    + " "
                    + lease.get("exit_code").asLong()
                    + " "
                    + lease.get("peak_bytes").asLong() / GIB)
        .containsExactly("first 0 17", "second 3 4");
  }

  @Test
  void aFixCanStillBeTakenBack() throws IOException {
    Path root = folder.toRealPath().resolve("root");
    copy("fix-1.json", "gpuward/fixes/1.json", text -> text.replace("/srv/image", root.toString()));
    Path profile = Files.createDirectories(root.resolve("home/sam")).resolve(".bashrc");
    Files.writeString(
        profile,
        JsonValue.parse("the record", Files.readAllBytes(STORED.resolve("fix-1.json")))
            .items("actions")
            .getFirst()
            .get("after")
            .text());

    assertThat(inFolder("fix --undo --yes --root @root").exit()).isZero();
    assertThat(profile).hasContent("# mine");
  }

  @Test
  void aLanesArtifactStillHasItsPlatformAndBothOfItsJudgements() {
    JsonValue report =
        gpuward("lane", "report", STORED.resolve("lane-1"), "-o", folder, "--json").json();

    assertThat(texts(report.items("platforms"), "lane", "slug", "name"))
        .containsExactly("big gfx942-mi300x-linux The big one");
    assertThat(
            texts(List.of(report.items("platforms").getFirst().get("platform")), "tier", "commit"))
        .containsExactly("nightly abc123");
    assertThat(report.items("tests"))
        .extracting(
            test ->
                test.get("id").text() + " " + test.items("cells").getFirst().get("verdict").text())
        .containsExactlyInAnyOrder(
            "e2e::serve pass",
            "t::add pass",
            "t::gemm[fp8] xfail",
            "t::race flaky_pass",
            "t::slow not_applicable",
            "t::wsl not_applicable");
  }

  @Test
  void aLanesRunAndAnEarlierReportAreStillUnderstood() {
    Run run =
        gpuward(
            "lane",
            "report",
            STORED.resolve("lane-1-timed"),
            "-o",
            folder,
            "--previous",
            STORED.resolve("lane-report-1"));

    assertThat(run.out())
        .contains(
            "abc123",
            "2026-12-30",
            "rack-7",
            "newly fails: t::add in big",
            "mended: t::mul in big");
    assertThat(folder.resolve("report.json"))
        .content()
        .contains("mi210", "\"stated_versions\":{\"rocm\":\"7.1\"}", "explains only");
  }

  @Test
  void aKnownBugsMessageAndExpiryStillCount() {
    assertThat(
            gpuward(
                    "lane",
                    "judge",
                    STORED.resolve("lane-1-timed/junit.xml"),
                    "--expectations",
                    STORED.resolve("expectations-1-messages.toml"))
                .out())
        .contains("1 fail, 1 xfail, 1 pass", "explains only", "expired on 2020-01-31");
  }

  @Test
  void expectationsStillGiveTheirVerdicts() throws IOException {
    Path platform = copy("lane-1/platform.json", "platform.json", text -> text);
    Path results = copy("lane-1/junit.xml", "junit.xml", text -> text);
    copy("lane-1/e2e.xml", "e2e.xml", text -> text);

    assertThat(
            gpuward(
                    "lane",
                    "judge",
                    results,
                    "--platform",
                    platform,
                    "--expectations",
                    STORED.resolve("expectations-1.toml"))
                .out())
        .startsWith("The lane passes: 1 flaky pass, 1 xfail, 2 pass, 2 not applicable.");
  }

  @Test
  void aRuntimesManifestStillHasEveryKey() throws IOException {
    assertThat(Manifest.parse("runtime.json", Files.readString(STORED.resolve("runtime-1.json"))))
        .isEqualTo(
            new Manifest(
                1,
                Optional.of("llama-rocm7"),
                Optional.of("ggml"),
                Optional.of("linux"),
                Optional.of("x86_64"),
                Optional.of(Backend.ROCM),
                Optional.of(
                    Stream.of("gfx942", "gfx11-generic")
                        .map(name -> GpuTarget.parse(name).orElseThrow())
                        .toList()),
                List.of("libnuma.so.1"),
                Optional.of(Version.of(6, 10)),
                List.of("lib/libggml.so"),
                10));
  }

  /** The journal's is in JournalTest. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      runtime-1.json | c/capture.json | doctor --from @c
      config-1.toml | config.toml | config check @config.toml
      config-1.toml | config.toml | fleet labels --demo --config @config.toml
      fix-1.json | gpuward/fixes/1.json | fix --undo --yes --root @
      health-1.json | gpuward/health.json | fleet faults --record @gpuward/health.json
      lane-1/platform.json | platform.json | lane preflight --demo --platform @
      lane-1/platform.json | platform.json | lane judge @none.xml --platform @
      lane-1/platform.json | platform.json | lane platform --demo -o @
      expectations-1.toml | x.toml | lane judge @none.xml --expectations @x.toml
      runtime-1.json | runtime.json | runtime inspect @
      runtime-1.json | runtime.json | runtime devices @
      """)
  void aLaterFormatIsRefusedByNameAndLeftAsItIs(String sample, String name, String line)
      throws IOException {
    Path file = copy(sample, name, text -> text.replaceFirst("(format\"?:? =? ?)1", "$1 2"));
    byte[] before = Files.readAllBytes(file);

    Run run = inFolder(line.replace("@ ", "@. ").replaceFirst("@$", "@."));

    run.isRefused(
        name.equals("c/capture.json")
            ? folder.resolve("c").toString()
            : file.getFileName().toString());
    assertThat(run.err()).containsPattern("format (is )?2");
    assertThat(file).hasBinaryContent(before);
  }

  @Test
  void aRecordOfFaultsStillHoldsItsCardOut() throws IOException {
    copy("health-1.json", "health.json", text -> text);

    assertThat(
            inFolder("fleet check --demo server --tolerate ras-errors --record @health.json").out())
        .startsWith("gpu-failed-again: Instinct MI300X at 0000:05:00.0");
  }

  @Test
  void tablesCanStillBeRead() throws IOException {
    for (String name :
        List.of(STORED.resolve("tables-1").toFile().list()).stream()
            .map(file -> file.replace(".txt", ""))
            .toList()) {
      copy(
          "tables-1/" + name + ".txt",
          "gpuward/tables/" + name + ".txt",
          text -> text.replaceFirst("(?m)^date .*", "date 2999-01-01"));
    }
    Knowledge tables = Knowledge.of(Map.of("XDG_CONFIG_HOME", folder.toString()));

    assertThat(tables.notes())
        .hasSize(8)
        .allMatch(note -> note.endsWith("is used in place of the built-in table."));
    assertThat(tables.gpus().ofDevice(0x75b3).orElseThrow().part()).contains("mi355x");
  }
}
