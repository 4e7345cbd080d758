package dev.gpuward.lease.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.Cards;
import dev.gpuward.lease.core.Client;
import dev.gpuward.lease.core.DaemonPolicy;
import dev.gpuward.lease.core.Input;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.LeaseTerms;
import dev.gpuward.lease.core.Request;
import dev.gpuward.lease.core.Restart;
import dev.gpuward.lease.core.Scheduler;
import dev.gpuward.lease.core.State;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.system.ProcessId;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemberScannerTest {
  private static final String CONTAINER = "c".repeat(64);

  private final FakeMachine machine = FakeMachine.ubuntu();
  private State state =
      Scheduler.start(
              DaemonPolicy.DEFAULT,
              List.of(Cards.ANY),
              new Restart.Stored(List.of(), 0, 0, true),
              0)
          .state();

  private ProcessId process(int pid, int parent, long start) {
    machine.file(
        "/proc/" + pid + "/stat",
        pid + " (p) S " + parent + " 1" + " 0".repeat(14) + " 1 0 " + start);
    return new ProcessId(pid, start);
  }

  private void running(ProcessId client) {
    LeaseTerms terms =
        TermsJson.read(JsonValue.parse("terms", "{\"name\":\"job\"}".getBytes(UTF_8)));
    step(
        new Input.Asked(
            new Request(terms, List.of(Cards.ANY.address()), 1),
            new Client(client, 0, 1, Set.of(), 0, Client.Link.CONNECTED),
            true));
  }

  private void step(Input input) {
    state = Scheduler.step(state, 0, input).state();
  }

  @Test
  void theInnermostLeaseWinsAndAContainersProcessIsOnlyPresumed() {
    running(process(10, 1, 1));
    ProcessId inner = process(11, 10, 2);
    running(inner);
    ProcessId command = process(12, 11, 3);
    ProcessId contained = process(20, 1, 4);
    process(21, 1, 4);
    machine.file("/proc/20/cgroup", "0::/docker/" + CONTAINER);
    var scanner = new MemberScanner(machine.host());
    scanner.addContainer(2, CONTAINER);

    assertThat(scanner.take(state, 0))
        .containsExactly(
            new Input.Counted(1, Set.of(inner), Set.of(), true),
            new Input.Counted(2, Set.of(command), Set.of(contained), true));
  }

  @Test
  void aReusedPidInheritsNoMembership() {
    running(process(10, 1, 1));
    process(11, 10, 2);
    new MemberScanner(machine.host()).take(state, 0).forEach(this::step);

    process(11, 1, 9);
    process(12, 11, 9);

    assertThat(new MemberScanner(machine.host()).take(state, 0).getFirst().alive()).isEmpty();
  }

  @Test
  void aProcessThatCouldNotBeReadOnceIsLookedAtAgain() {
    running(process(10, 1, 1));
    machine.file("/proc/11/stat", "garbled");
    MemberScanner scanner = scannerThatSeesChanges();
    scanner.take(state, 0);

    ProcessId command = process(11, 10, 2);

    assertThat(scanner.take(state, 1).getFirst().alive()).containsExactly(command);
  }

  @Test
  void aNamedCommandIsExaminedEvenIfItsPidWasAnotherProcessAMomentAgo() {
    running(process(10, 1, 1));
    process(11, 1, 1);
    MemberScanner scanner = scannerThatSeesChanges();
    scanner.take(state, 0);

    ProcessId command = process(11, 10, 2);
    scanner.examineCommand(1, 11);

    assertThat(scanner.take(state, 1).getFirst().alive()).containsExactly(command);
  }

  @Test
  void aCommandThatNoScanFoundHasEndedOnlyIfItIsGoneAndItsClientIsNotExiting() {
    running(process(10, 1, 1));
    Lease lease = state.holders().getFirst();
    MemberScanner scanner = scannerThatSeesChanges();
    machine.file("/proc/12/stat", "garbled");
    process(13, 10, 2);
    process(9, 1, 0);

    assertThat(scanner.isAccountedFor(lease, 11)).isTrue();
    assertThat(scanner.isAccountedFor(lease, 9)).as("it is older than the client").isTrue();
    assertThat(scanner.isAccountedFor(lease, 12)).isFalse();
    assertThat(scanner.isAccountedFor(lease, 13)).isFalse();

    machine.file("/proc/10/stat", "10 (p) Z 1 1 0 0 0 4" + " 0".repeat(10) + " 2 0 1");
    assertThat(scanner.isAccountedFor(lease, 11)).isFalse();
  }

  @Test
  void aLeaseOutlastsItsDeadClientWhileAProcessThatMayBeItsCommandCannotBeRead() {
    running(new ProcessId(10, 1));
    machine.file("/proc/11/stat", "garbled");
    MemberScanner scanner = scannerThatSeesChanges();

    scanner.take(state, 0).forEach(this::step);
    ProcessId command = process(11, 1, 2);
    scanner.take(state, 1).forEach(this::step);

    assertThat(state.holders().getFirst().members().presumed()).containsExactly(command);
  }

  @ParameterizedTest
  @CsvSource({"UNAVAILABLE, true", "REFUSED, false"})
  void aDeadClientCountsAsAliveOnlyWhileAnotherTryMightReadAnEnvironment(
      UnknownReason.Kind failure, boolean countsAsAlive) {
    running(new ProcessId(10, 1));
    machine.file("/proc/11/stat", "11 (p) S 1 11" + " 0".repeat(14) + " 1 0 2");
    Host proc =
        Machines.answering(
            Os.LINUX,
            question ->
                question.subject().equals("/proc/11/environ")
                    ? Answer.unknown(new UnknownReason(failure, "the read failed"))
                    : machine.host().ask(question));

    assertThat(new MemberScanner(proc).take(state, 0))
        .containsExactly(new Input.Counted(1, Set.of(), Set.of(), countsAsAlive));
  }

  @Test
  void aHiddenCommandIsPresumedUntilItCanBeReadAndIsThenAMember() {
    running(process(10, 1, 1));
    ProcessId command = process(11, 10, 2);
    var isHidden = new AtomicBoolean(true);
    var scanner =
        new MemberScanner(
            Machines.answering(
                Os.LINUX,
                question ->
                    isHidden.get() && question.subject().startsWith("/proc/11/")
                        ? Answer.unknown(UnknownReason.refused(question.subject()))
                        : machine.host().ask(question)));

    scanner.examineCommand(1, 11);
    scanner.take(state, 0).forEach(this::step);
    scanner.take(state, 1).forEach(this::step);
    assertThat(state.holders().getFirst().members().presumed())
        .extracting(ProcessId::pid)
        .containsExactly(11);

    isHidden.set(false);
    assertThat(scanner.take(state, 2))
        .containsExactly(new Input.Counted(1, Set.of(command), Set.of(), true));
  }

  @Test
  void aTagIsFoundInAnEnvironmentOfAnySize() {
    running(new ProcessId(10, 1));
    String tag = "GPUWARD_LEASE_TAG=" + OrphanSearch.tagOf(state.holders().getFirst());
    for (int pid : List.of(11, 12)) {
      machine.file("/proc/" + pid + "/stat", pid + " (p) S 1 11" + " 0".repeat(14) + " 1 0 2");
    }
    machine.file("/proc/11/environ", "A=" + "a".repeat(Host.MAX_TEXT) + "\0" + tag + "\0");
    machine.file("/proc/12/environ", "A=" + "a".repeat(Host.MAX_TEXT) + "\0" + tag + "1\0");

    assertThat(new MemberScanner(machine.host()).take(state, 0))
        .containsExactly(new Input.Counted(1, Set.of(), Set.of(new ProcessId(11, 2)), false));
  }

  private MemberScanner scannerThatSeesChanges() {
    return new MemberScanner(
        Machines.answering(Os.LINUX, question -> machine.host().ask(question)));
  }
}
