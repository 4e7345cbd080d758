package dev.gpuward;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Resources;
import dev.gpuward.base.Screen;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.binary.Libraries;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.doctor.Runs;
import dev.gpuward.fleet.InstrumentedNode;
import dev.gpuward.gpu.health.FaultRecord;
import dev.gpuward.gpu.view.HealthReadingsView;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.run.RunFile;
import dev.gpuward.machine.run.WatchedRun;
import dev.gpuward.survey.sample.FakeMachine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Run by .ci/fuzz, for what drivers, compilers, package managers and gpuward itself record. The
 * rules are those of {@link ParserFuzz}.
 */
class RecordFuzz {
  static Stream<byte[]> fatbins() {
    return Stream.of(
        ByteBuffer.allocate(80)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(0, 0xBA55ED50)
            .putShort(6, (short) 16)
            .putLong(8, 64)
            .putShort(16, (short) 2)
            .putInt(20, 64)
            .putInt(44, 86)
            .array());
  }

  @MethodSource("fatbins")
  @FuzzTest
  void cudaFatbin(byte[] section) {
    byte[] head = new ElfFile().section(".nv_fatbin", section.length).bytes();
    byte[] file = ByteBuffer.allocate(head.length + section.length).put(head).put(section).array();

    assertThat(
            new Libraries(ubuntu().bytes("/a.so", file).host())
                .cudaTargets(HostPath.of("/a.so"))
                .seen())
        .allMatch(target -> target.matches("(sm|compute)_\\d+[af]?"));
  }

  static Stream<byte[]> metrics() {
    ByteBuffer described =
        InstrumentedNode.metricsTable(9, 24)
            .putInt(4, 1)
            .putLong(8, 3 << 21 | 7 << 10 | 1)
            .putLong(16, 1 << 20);
    return Stream.of(
            InstrumentedNode.withLinks(7), InstrumentedNode.metricsTable(3, 120), described)
        .map(ByteBuffer::array);
  }

  @MethodSource("metrics")
  @FuzzTest
  void gpuMetrics(byte[] table) {
    var machine =
        new Machine(
            InstrumentedNode.set(InstrumentedNode.busy(1), 0, ByteBuffer.wrap(table)).host());

    HealthReadingsView.print(machine.gpus(), new Screen(Screen.Abilities.PLAIN));
    assertThat(HealthReadingsView.json(machine.gpus())).hasSize(1);
  }

  static Stream<byte[]> histories() {
    return Stream.of(Bytes.of(Resources.text(RecordFuzz.class, "promises/stored/health-1.json")));
  }

  @MethodSource("histories")
  @FuzzTest
  void healthRecord(byte[] json) {
    FaultRecord.parse(Fact.known(Bytes.toText(json), "health.json"))
        .ifKnown()
        .ifPresent(
            record -> {
              assertThat(FaultRecord.parse(Fact.known(record.json().toString(), "again")).ifKnown())
                  .contains(record);
              Doctor.diagnose(
                  new Machine(
                      InstrumentedNode.busy(2)
                          .bytes(FaultRecord.SYSTEM_FILE.toString(), json)
                          .host()),
                  Inquiry.EVERYTHING);
            });
  }

  static Stream<byte[]> upgrades() {
    return Stream.of(
        Bytes.of(
            """
        2026-12-01 10:00:00 upgrade rocm-core:amd64 6.4.1-1 7.1.0-1
        [2026-12-02T10:00:00+0100] [ALPM] upgraded linux (6.14.1-1 -> 6.15.0-1)
        2026-12-03T10:00:00Z SUBDEBUG Upgrade: kernel-core-6.15.0-1.fc42.x86_64
        2026-12-04T10:00:00+0000 [12] INFO RPM callback install start "mesa-25.1-1"
        """));
  }

  @MethodSource("upgrades")
  @FuzzTest
  void packageLog(byte[] log) {
    FakeMachine machine = ubuntu();
    Stream.of("dpkg.log", "pacman.log", "dnf.rpm.log")
        .forEach(name -> machine.bytes("/var/log/" + name, log));

    assertThat(new Machine(machine.host()).packageLog().recent().seen())
        .allMatch(upgrade -> Bytes.toText(log).contains(upgrade.after()));
  }

  static Stream<byte[]> runs() {
    return Stream.of(
            Runs.onGpu().beside("ollama", 1 << 30).ending(1, "HIP out of memory"),
            Runs.opened()
                .refused("ioctl", "/dev/kfd", 7, "ENOMEM")
                .limitedTo(1 << 30)
                .after("1.5")
                .ending(139, ""),
            Runs.loaded()
                .importing("/v/site-packages/torch/_C.so")
                .missing("/b/libggml-hip.so", "/b/libggml-hip.so", "libhipblas.so.2"))
        .map(run -> Bytes.of(RunFile.write(run.run(), UnaryOperator.identity())));
  }

  @MethodSource("runs")
  @FuzzTest
  void watchedRun(byte[] json) {
    try {
      WatchedRun run = RunFile.read(Bytes.toText(json));
      Host host = healthy().host();

      assertThat(
              Doctor.diagnose(new Machine(host, Focus.ofRun(run, host)), Inquiry.EVERYTHING)
                  .summary())
          .isNotBlank();
    } catch (Failure failure) {
      assertThat(failure.getMessage()).isNotBlank();
    }
  }

  static Stream<byte[]> namedSoftware() {
    var home = Optional.of(HostPath.of(FakeMachine.HOME));
    return FocusFile.write(new Focus(home, home, Optional.of("card0")).withProgram(home)).stream()
        .map(Bytes::of);
  }

  @MethodSource("namedSoftware")
  @FuzzTest
  void capturedFocus(byte[] json) {
    try {
      Host host = healthy().bytes(FocusFile.PATH.toString(), json).host();

      assertThat(
              Doctor.diagnose(new Machine(host, FocusFile.in(host)), Inquiry.EVERYTHING).summary())
          .isNotBlank();
    } catch (Failure failure) {
      assertThat(failure.getMessage()).isNotBlank();
    }
  }
}
