package dev.gpuward.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** `run` is as transparent as `env`. Where it can be, each case is compared with `env` itself. */
class RunIT {
  @TempDir static Path folder;
  @AutoClose private static Rig rig;

  @BeforeAll
  static void serve() throws IOException {
    rig = new Rig(folder).serve("--gpu-backend", "amd");
  }

  @AfterEach
  void leaveTheCardsFree() {
    rig.awaitNoLeases();
  }

  /**
   * What a script prints with WRAP standing for `gpuward run`, which must be what it does for env.
   */
  private static String sameAsEnv(String shell, String script) throws Exception {
    Rig.Started plain = rig.shell(shell, script.replace("WRAP", "env"));
    Rig.Started wrapped = rig.shell(shell, script.replace("WRAP", "\"$G\" run -q --needs 1M"));
    assertThat(wrapped.exit()).as(wrapped.output()).isEqualTo(plain.exit());
    assertThat(wrapped.output()).isEqualTo(plain.output());
    return wrapped.output();
  }

  @Test
  void argumentsArriveByteForByte() throws Exception {
    String printed =
        sameAsEnv(
            "sh",
            "LC_ALL=C WRAP printf '[%s]' '' -- --help @/etc/passwd '*' \"$(printf 'é\\377\\n.')\" '${x}' '\"q\"' --debug --");

    assertThat(printed)
        .isEqualTo("[][--][--help][@/etc/passwd][*][é\udcff\n.][${x}][\"q\"][--debug][--]");
  }

  @Test
  void theEnvironmentArrivesByteForByteWithOnlyTheCardAndItsLimitsAdded() throws Exception {
    String printed =
        sameAsEnv(
            "sh",
            "env -i XDG_RUNTIME_DIR=\"$PWD\" 'a.b=1' 'BASH_FUNC_f%%=() { :; }' \"raw=$(printf '\\377\\n.')\" LC_ALL=C JAVA_TOOL_OPTIONS=-Xmx1 self=x pieces=y"
                + " big=$(printf '%0120000d' 0) WRAP /usr/bin/env | grep -Eav '^(ROCR_VISIBLE_DEVICES=GPU-|HIP_VISIBLE_DEVICES=0$|XLA_PYTHON_|TF_|GPUWARD_LIMITS=|GPUWARD_LEASE_TAG=)'");

    assertThat(printed)
        .contains(
            "a.b=1\nBASH_FUNC_f%%=() { :; }\nraw=\udcff\n.\nLC_ALL=C\nJAVA_TOOL_OPTIONS=-Xmx1\n");
  }

  @Test
  void cardsAreNamedInTheOrderAskedAndInheritedMasksAreDroppedAloud() throws Exception {
    Rig.Started run =
        rig.shell(
            "sh",
            "HIP_VISIBLE_DEVICES=1 $G run -q --gpu card1,03:00.0 -- sh -c 'echo $ROCR_VISIBLE_DEVICES ${HIP_VISIBLE_DEVICES-none}'");

    assertThat(run.exit()).isZero();
    assertThat(run.output())
        .contains("dropped HIP_VISIBLE_DEVICES=1")
        .endsWith("GPU-a1b2c3d4e5f60701,GPU-a1b2c3d4e5f60700 0,1\n");
  }

  @Test
  void descriptorsLimitsAndIgnoredSignalsAreInheritedAndNoneOfOursLeak() throws Exception {
    String printed =
        sameAsEnv(
            "sh",
            "trap '' HUP PIPE; ulimit -S -n 300; umask 027; echo typed | WRAP sh -c 'cat; echo seven >&7; ls /proc/$$/fd; ulimit -n; umask; grep SigIgn /proc/$$/status' 7>&1 3<.;"
                + " WRAP grep SigBlk /proc/self/status; WRAP sh -c 'test -e /proc/$$/fd/0 || echo closed' <&-");

    assertThat(printed).startsWith("typed\nseven\n0\n1\n2\n3\n7\n300\n0027\n").endsWith("closed\n");
  }

  @Test
  void aReaderSeesTheCommandCloseItsOutput() throws Exception {
    assertThat(
            sameAsEnv(
                "sh",
                "mkfifo f$$; WRAP sh -c 'exec >&-; read x <$0' f$$ | { cat; echo eof; echo >f$$; }"))
        .isEqualTo("eof\n");
  }

  @Test
  void exitCodesAreTheCommandsOwn() throws Exception {
    Files.writeString(Machines.script(folder.resolve("plain"), ""), "exit $1");
    Files.writeString(folder.resolve("text"), "");

    assertThat(
            sameAsEnv(
                "sh",
                "exec 2>/dev/null; for c in './plain 7' 'no-such-program' ./text /tmp; do WRAP $c; echo $?; done; WRAP sh -c 'kill -9 $$'; echo $?"))
        .isEqualTo("7\n127\n126\n126\n137\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "HUP", "INT", "USR1", "USR2"})
  void aSignalArrivesOnceWhetherItIsSentToTheWrapperOrItsGroup(String signal) throws Exception {
    String script =
        "trap 'echo got' " + signal + "; echo ready; while ! read x; do :; done; echo end";
    // A build that runs in the background ignores INT, and a shell cannot trap what it inherits so.
    String wrapped =
        "exec env --default-signal setsid \"$G\" run -q --needs 1M sh -c \"" + script + "\"";
    Rig.Started run = rig.shell("sh", wrapped).awaitOutput("ready");

    String expected = "ready\n";
    for (String target : List.of("-", "", "-", "")) {
      Machines.exec("sh", "-c", "kill -" + signal + " " + target + run.process().pid());
      expected += "got\n";
      run.awaitOutput(expected);
      Thread.sleep(100);
    }
    run.process().outputWriter().append('\n').flush();

    assertThat(run.exit()).isZero();
    assertThat(run.output()).isEqualTo(expected + "end\n");
  }

  @Test
  void aChildThatTheShellGaveTheWrapperIsNoMember() throws Exception {
    Rig.Started run =
        rig.shell("sh", "sleep 60 & echo $! >sibling; exec $G run -q --as brief --needs 1M true");
    assertThat(run.exit()).isZero();
    rig.awaitEvent("brief", "freed");

    assertThat(Rig.isAlive(rig.own(Long.parseLong(Rig.read(folder.resolve("sibling")).strip()))))
        .isTrue();
  }

  @Test
  void aRequestThatCannotBeServedRunsNothingAndSaysWhy() throws Exception {
    Map<String, String> refusals =
        Map.of(
            "--needs 12", "125 gpuward: --needs 12 has no unit. Try --needs 12G.",
            "--gpu card7",
                "125 gpuward: the daemon has no GPU \"card7\". Choose from card0 (Radeon RX 7900 XTX, 0000:03:00.0) and card1",
            "--priority bach",
                "125 gpuward: --priority bach is not one of foreground, interactive and batch. Did you mean batch?",
            "--needs 1T",
                "75 gpuward: not granted: it needs 1 TiB, and card0 can give 24 GiB at most",
            "--socket none --fail-closed",
                "75 gpuward: no daemon is running at none, so nothing was run.");
    for (var refusal : refusals.entrySet()) {
      Rig.Started run = rig.run(refusal.getKey(), "echo it-ran");

      assertThat(run.exit() + " " + run.output()).startsWith(refusal.getValue()).hasLineCount(1);
    }
  }

  @Test
  void aLeaseWithinALeaseThatBlocksItIsRefused() throws Exception {
    Rig.Started run = rig.run("-q --gpu card1 --as outer", Rig.GPUWARD + " run --gpu card1 true");

    assertThat(run.exit()).isEqualTo(75);
    assertThat(run.output()).contains("it runs within the lease outer");
  }

  @Test
  @Tag("programs")
  void anInteractiveProgramHasItsTerminalCtrlCAndCtrlZ() throws Exception {
    rig.start("tmux", "-S", "tmux", "-f", "/dev/null", "-D");
    Rig.await(() -> "tmux", () -> Files.exists(folder.resolve("tmux")));
    tmux("new-session", "-d", "-x", "200", "-y", "60", "env", "G=" + Rig.GPUWARD, "bash", "--norc");

    type("$G run -q --as repl --needs 1M python3 -q", ">>>");
    type("import time; print(6 * 7); time.sleep(60)", "42");
    press("C-c", "KeyboardInterrupt");
    press("C-z", "Stopped");
    assertThat(rig.lease("repl").orElseThrow().get("state").text()).isEqualTo("active");
    type("echo shell$((1 + 1)); fg", "shell2");
    type("print(7 * 8)", "56");
    assertThat(screen()).containsOnlyOnce("KeyboardInterrupt");
    type("exit(3)", "exit(3)");
    rig.awaitEvent("repl", "freed");
    type("echo code$?", "code3");

    type("$G run -q --needs 1M seq 770 777 | { read x </dev/tty; echo piped$x; cat; }", "cat; }");
    type("in", "pipedin");
    type(
        "bash -c 'for i in 1 2; do $G run -q --needs 1M sh -c \"echo round$i; exec sleep 9\"; done'; echo loop$?",
        "round1");
    tmux("send-keys", "C-c");
    type("echo after$?", "after130");
    assertThat(screen()).doesNotContain("round2");
  }

  private static void type(String line, String expected) throws Exception {
    tmux("send-keys", "-l", line);
    press("Enter", expected);
  }

  private static void press(String key, String expected) throws Exception {
    tmux("send-keys", key);
    for (long end = Self.now() + 20_000; !screen().contains(expected); Thread.sleep(50)) {
      assertThat(Self.now()).as(expected + " on: " + screen()).isLessThan(end);
    }
  }

  private static String screen() throws Exception {
    return tmux("capture-pane", "-p");
  }

  private static String tmux(String... words) throws Exception {
    return Machines.exec(
            Stream.concat(Stream.of("tmux", "-S", folder + "/tmux"), Stream.of(words)).toArray())
        .stdout();
  }
}
