package dev.gpuward.lease.front;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GateTest {
  @Test
  void theEngineHearsThatItsRequestsWereRefusedAndSoCanLeaveTheLine() {
    var changes = new AtomicInteger();
    var gate = new Gate(true, changes::incrementAndGet);
    gate.join(Gate.Need.WORK);
    changes.set(0);

    gate.refuseWaiting(Gate.Need.WORK, "a game has the card");

    assertThat(changes).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN", "NO_WORK"})
  void aTransferKeepsTheEngineBusyEvenIfItBeganDuringADrain(Gate.Opening opening) {
    var changes = new AtomicInteger();
    var gate = new Gate(true, changes::incrementAndGet);
    gate.set(opening);

    Gate.Ticket pull = gate.join(Gate.Need.TRANSFER);

    assertThat(List.of(gate.takeUsed(), gate.takeUsed())).containsOnly(true);
    assertThat(gate.isEmpty()).isFalse();
    assertThat(gate.closeIfEmpty(false)).isFalse();
    assertThat(gate.closeIfEmpty(true)).as("a park lets it go on").isTrue();
    assertThat(gate.join(Gate.Need.TRANSFER).refusal()).isNotDone();
    changes.set(0);
    gate.leave(pull);
    assertThat(gate.isEmpty()).isTrue();
    assertThat(changes).hasValue(1);
  }
}
