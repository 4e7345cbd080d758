package dev.gpuward.lease.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.os.Signal;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.system.ProcessId;
import dev.gpuward.system.ProcessStat;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PidfdsTest {
  @Test
  void aProcessThatOnlySharesAMembersPidIsNotSignalled() throws Exception {
    Host proc = new LiveHost(HostPath.ROOT, Map.of());
    Process process = new ProcessBuilder("sleep", "60").start();
    ProcessId id = ProcessStat.of(proc, (int) process.pid()).require().id();

    new Pidfds(proc).send(new ProcessId(id.pid(), id.start() - 1), Signal.KILL);
    new Pidfds(proc).send(id, Signal.TERM);

    assertThat(process.waitFor()).isEqualTo(128 + Signal.TERM.number());
  }

  @Test
  void aSignalThatCouldNotBeSentIsNotPassedInSilence() throws Exception {
    Process process = new ProcessBuilder("sleep", "60").start();
    try {
      var pidfds = new Pidfds(FakeMachine.ubuntu().unreadable("/proc").host());

      assertThatThrownBy(() -> pidfds.send(new ProcessId((int) process.pid(), 1), Signal.TERM))
          .isInstanceOf(IOException.class);
    } finally {
      process.destroy();
    }
  }
}
