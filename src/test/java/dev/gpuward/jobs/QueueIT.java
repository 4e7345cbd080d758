package dev.gpuward.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.Rig;
import dev.gpuward.promises.PinFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The queue as a user meets it, with real processes. */
class QueueIT {
  @TempDir Path folder;
  @AutoClose private QueueRig queue;
  private Rig rig;

  @BeforeEach
  void prepare() throws IOException {
    queue = new QueueRig(folder);
    rig = queue.rig.serve("--gpu-backend", "amd");
  }

  @Test
  void aJobGetsItsFolderVariablesAndUmaskAndItsSecretsStayPrivate() throws Exception {
    Rig.Started submit =
        rig.shell(
            "sh",
            "mkdir \"$(printf 'a\\377')\"; cd a*; umask 027; env HF_TOKEN=hunter2222 'a.b=1' $G submit --as mine -- "
                + "sh -c 'pwd; umask; echo $GPUWARD_JOB_ID $HF_TOKEN; grep -zc a.b=1 /proc/$$/environ; cat; echo oops >&2; exit 3' hunter2222");

    assertThat(submit.exit() + " " + submit.output()).isEqualTo("0 1\n");
    assertThat(rig.ask("jobs", "wait").exit()).isOne();
    assertThat(Rig.read(queue.folder().log(1)))
        .isEqualTo(folder.toRealPath() + "/a\udcff\n0027\n1 hunter2222\n1\noops\n");
    assertThat(rig.ask("logs", "mine").out()).endsWith("oops\n");
    assertThat(rig.ask("jobs").out()).contains("failed, exit 3", "card0", "gpuward logs 1");
    Rig.await(
        () -> "the exit code in the history", () -> rig.ask("history").out().contains("exit 3"));
    assertThat(rig.ask("jobs", "--json").out() + rig.ask("history", "--json").out())
        .doesNotContain("hunter2222");
    for (Path file : List.of(queue.folder().database(), queue.folder().log(1))) {
      assertThat(Files.getPosixFilePermissions(file))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
    assertThat(rig.ask("jobs", "clean").out()).isEqualTo("Removed job 1.\n");
    assertThat(Rig.read(queue.folder().database())).doesNotContain("hunter2222");
    assertThat(queue.folder().log(1)).doesNotExist();
  }

  @Test
  void sizedJobsShareCardsInTheOrderSubmittedAndAWaitingOneIsNoProcess() throws Exception {
    queue.submitEach(
        "--needs 10G",
        IntStream.rangeClosed(1, 200).mapToObj(i -> "echo " + i + " >>order; exec sleep 60"));

    queue.awaitLines("order", 4);
    Rig.await(() -> "the fifth job to wait", () -> queue.job(5).find("reason").isPresent());

    assertThat(queue.lines("order")).containsExactly("1", "2", "3", "4");
    assertThat(rig.status().items("leases")).hasSize(5);
    assertThat(rig.background(" jobs wrapper ")).hasSize(5);
    assertThat(rig.ask("jobs", "move", "9", "8").exit() + rig.ask("jobs", "pause", "9").exit())
        .isZero();
    assertThat(rig.ask("jobs", "cancel", "1-2").out()).isEqualTo("Cancelled 2 jobs.\n");
    queue.awaitLines("order", 6);
    assertThat(queue.lines("order")).endsWith("8", "5");

    assertThat(rig.ask("jobs", "pause", "1-10").out()).isEqualTo("Paused 4 jobs.\n");
    assertThat(rig.ask("jobs", "move", "1-6").out()).isEqualTo("Moved job 6.\n");
    assertThat(rig.ask("jobs", "clean", "1-200").out()).isEqualTo("Removed 2 jobs.\n");
    rig.ask("jobs", "pause", "3-4").isRefused("job 3 is running");
  }

  @Test
  void aJobForAFreeCardDoesNotWaitBehindOneForABusyCard() throws Exception {
    queue.submit("--gpu card0", "exec sleep 60");
    long blocked = queue.submit("--gpu card0", "true");
    long free = queue.submit("--as 42", "echo seed");
    long impatient = queue.submit("--gpu card0 --wait 1ms", "true");

    assertThat(queue.awaitState(free, "done").items("cards").getFirst().text()).isEqualTo("card1");
    assertThat(rig.ask("logs", "42").out()).isEqualTo("seed\n");
    assertThat(queue.awaitState(impatient, "failed").get("reason").text()).contains("wait ran out");
    Rig.await(
        () -> "the second job to say why it waits in: " + rig.ask("jobs").out(),
        () ->
            queue
                .job(blocked)
                .find("reason")
                .filter(reason -> reason.text().endsWith("has the whole card"))
                .isPresent());
  }

  @Test
  void aJobFollowsOnlyASuccessAndARerunKeepsTheChain() throws Exception {
    rig.ask("jobs", "pause");
    Rig.Started submit =
        rig.shell(
            "sh",
            "$G submit -- test -e ready && HIP_VISIBLE_DEVICES=1 $G submit --after 1 -- sh -c 'echo second'");
    assertThat(submit.exit() + submit.output()).contains("HIP_VISIBLE_DEVICES=1 does not reach");
    assertThat(queue.states()).containsExactly("queued", "queued");
    rig.ask("jobs", "resume");

    assertThat(rig.ask("jobs", "wait", "2").exit()).isOne();
    assertThat(queue.states()).containsExactly("failed", "cancelled");
    rig.ask("jobs", "rerun", "2").isRefused("nothing can wait for job 1");

    Files.createFile(folder.resolve("ready"));
    assertThat(rig.ask("jobs", "rerun", "2", "1").out()).isEqualTo("3\n4\n");
    assertThat(rig.ask("logs", "-f", "4").out()).endsWith("\nsecond\n");
    assertThat(rig.ask("jobs", "wait", "3", "4").exit()).isZero();
    assertThat(queue.job(4).items("after").getFirst().asLong()).isEqualTo(3);

    rig.ask("jobs", "clean", "1", "3");
    rig.ask("jobs", "rerun", "2").isRefused("job 1, which has been removed");
    assertThat(rig.ask("jobs", "rerun", "4").out()).isEqualTo("5\n");
  }

  @Test
  void aCheckpointAndExitZeroIsNotTakenForSuccess() throws Exception {
    String saves =
        "trap 'exit 0' USR1; echo $GPUWARD_JOB_ID >>starts; test -e finish || while :; do sleep 0.05; done";
    String options = "--priority batch --drain-signal USR1 --drain-target command --gpu ";
    long again = queue.submit(options + "card0 --requeue", saves);
    long once = queue.submit(options + "card1", saves);
    queue.awaitLines("starts", 2);

    assertThat(rig.run("--gpus 2", "touch finish").exit()).isZero();

    assertThat(queue.awaitState(once, "interrupted").get("reason").text()).contains("drained for");
    assertThat(queue.awaitState(again, "done").get("runs").asLong()).isEqualTo(2);
    long limited = queue.submit(options + "card0 --requeue --time-limit 1s", "rm finish; " + saves);
    JsonValue job = queue.awaitState(limited, "failed");
    assertThat(job.get("reason").text() + " " + job.get("exit_code").asLong())
        .isEqualTo("it reached its time limit 0");
  }

  @Test
  void whatCanNeverRunIsRefusedAtOnce() throws Exception {
    Files.writeString(folder.resolve("sweep"), "true\nno-such --lr 1\n");
    Map<String, String> refusals =
        Map.of(
            "-- no-such",
            "not in PATH",
            "--needs 99G -- true",
            "can give",
            "--gpu card7 -- true",
            "no GPU",
            "--after 7 -- true",
            "there is no job 7",
            "--after 7, -- true",
            "--after ends with a comma",
            "--each sweep",
            "line 2: cannot run no-such");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      Rig.Started submit = rig.shell("sh", "$G submit " + refusal.getKey());
      assertThat(submit.exit()).as(submit.output()).isEqualTo(2);
      assertThat(submit.output()).contains(refusal.getValue()).hasLineCount(1);
    }
    Stream.of("cancel", "rerun", "move", "wait", "pause", "clean")
        .forEach(action -> rig.ask("jobs", action, "7").isRefused("there is no job 7"));
    rig.ask("jobs", "wait", "").isRefused("id is empty");
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void aFolderThatIsGoneByTheJobsTurnFailsOnlyThatJob() throws Exception {
    rig.ask("jobs", "pause");
    rig.shell("sh", "mkdir gone; cd gone; $G submit -- true; cd ..; rmdir gone; $G submit -- true")
        .exit();
    rig.ask("jobs", "resume");

    queue.awaitState(2, "done");
    assertThat(queue.awaitState(1, "failed").get("reason").text()).contains("cannot enter", "gone");
    rig.ask("jobs", "rerun", "1").isRefused("gone is gone");
  }

  @Test
  void everyFieldOfTheQueueAndTheHistoryStays() throws Exception {
    queue.submit("--needs 1G", "true");
    queue.awaitState(queue.submit("--after 1 --time-limit 1s", "exec sleep 60"), "failed");
    rig.ask("jobs", "pause");
    rig.shell("sh", "$G submit -- true").exit();

    new PinFile()
        .addFields("jobs", rig.ask("jobs", "--json").out())
        .addFields(
            "history",
            rig.ask("history", "--json").out().replaceFirst("(?s)(by_user\": \\{).*?}", "$1}"))
        .keep("jobs.txt");
  }
}
