package dev.gpuward.storage;

import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.shell.BatchedSource;
import dev.gpuward.survey.sample.Disks;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.system.Mounts;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StorageStacksTest {
  private final FakeMachine machine = ubuntu();
  private final Disks disks = new Disks(machine);

  private List<Volume> volumes() {
    return StorageReadiness.of(disks.finish().host(), List.of()).volumes().seen();
  }

  private List<String> verdicts() {
    return volumes().stream().map(volume -> volume.fastpath().toString()).toList();
  }

  /** A random stack, which notes whether it holds a layer that can never qualify. */
  private static final class RandomStack {
    final FakeMachine machine = ubuntu();
    final Disks disks = new Disks(machine);
    final Random random;
    boolean isSpoilt;

    RandomStack(int seed) {
      random = new Random(seed * 7919L);
      disks.mount("/data", random.nextBoolean() ? "xfs" : "ext4", device(4)).finish();
    }

    String device(int room) {
      boolean spoils = random.nextInt(8) == 0;
      isSpoilt |= spoils;
      int kind = random.nextInt(room < 2 ? room * 2 + 1 : 4);
      String level =
          pick(spoils ? List.of("raid4", "raid5", "raid6") : List.of("raid0", "raid1", "raid10"));
      return switch (kind) {
        case 0 ->
            spoils && random.nextBoolean() ? disks.sata() : disks.nvme(spoils ? "tcp" : "pcie");
        case 1 -> disks.md(level, device(room - 1), device(room - 1));
        case 2 ->
            disks.mapper(
                spoils ? pick(List.of("CRYPT-LUKS2-0", "mpath-0", "")) : "LVM-0",
                "vg-lv",
                device(room - 1));
        default -> disks.raidVolume(level, device(room - 2), device(room - 2));
      };
    }

    String pick(List<String> choices) {
      return choices.get(random.nextInt(choices.size()));
    }
  }

  private static List<Fastpath> judged(Host host) {
    return StorageReadiness.of(host, List.of()).volumes().map(Volume::fastpath).seen();
  }

  @Test
  void aBadLayerAnywhereIsNeverYesHoweverLittleIsKnown() {
    var outcomes = new HashSet<Boolean>();
    for (int seed = 0; seed < 150; seed++) {
      var stack = new RandomStack(seed);
      Host host = stack.machine.host();
      var whole = new Transcript(host);
      outcomes.add(stack.isSpoilt);
      assertThat(judged(whole))
          .as("seed %d", seed)
          .containsExactly(stack.isSpoilt ? Fastpath.NO : Fastpath.YES);
      for (int round = 1; stack.isSpoilt && round <= 10; round++) {
        var less = new Transcript(host);
        for (Transcript.Exchange exchange : whole.exchanges()) {
          if (stack.random.nextInt(40) < round) {
            less.settle(exchange.question(), Answer.unknown(UnknownReason.refused("it")));
          }
        }
        assertThat(judged(less)).as("seed %d, round %d", seed, round).doesNotContain(Fastpath.YES);
      }
    }
    assertThat(outcomes).hasSize(2);
  }

  @Test
  void withoutRootARaidVolumeWithASataLegIsStillNo() {
    disks
        .mount("/a", "xfs", disks.raidVolume("raid1", disks.nvme("pcie"), disks.sata()))
        .mount("/b", "xfs", disks.raidVolume("raid1", disks.nvme("pcie"), disks.nvme("pcie")));
    Host host =
        disks
            .finish()
            .program("/usr/sbin/dmsetup", List.of("table", "--target", "raid"), 1, "")
            .host();

    assertThat(judged(host)).containsExactly(Fastpath.NO, Fastpath.UNVERIFIED);
  }

  @Test
  void dmsetupIsNotRunOncePerVolume() {
    for (int i = 0; i < 5; i++) {
      disks.mount("/v" + i, "xfs", disks.raidVolume("raid1", disks.nvme("pcie")));
    }
    var transcript = new Transcript(disks.finish().host());

    assertThat(judged(transcript)).hasSize(5).containsOnly(Fastpath.YES);
    assertThat(transcript.exchanges())
        .filteredOn(exchange -> exchange.question().kind() == Question.Kind.RUN)
        .hasSize(1);
  }

  @Test
  void aFifthLayerIsNotPassed() {
    String device = disks.nvme("pcie");
    for (int layer = 1; layer <= 5; layer++) {
      device = disks.mapper("LVM-0", "vg-lv" + layer, device);
      disks.mount("/v" + layer, "xfs", device);
    }

    assertThat(verdicts()).containsExactly("yes", "yes", "yes", "yes", "no");
  }

  @Test
  void aLoopOrAVanishedDeviceSpoilsOnlyItsOwnRow() {
    String looped = disks.md("raid1", disks.nvme("pcie"));
    String gone = disks.nvme("pcie");
    disks
        .mount("/loop", "xfs", looped)
        .mount("/gone", "xfs", gone)
        .mount("/fine", "xfs", disks.nvme("pcie"));
    machine
        .link("/sys/devices/virtual/block/" + looped + "/slaves/" + looped, "..")
        .without("/sys/devices/pci0000:00/nvme/nvme2");

    assertThat(verdicts()).containsExactly("unverified", "unverified", "yes");
    assertThat(volumes().getFirst().allowance().why()).contains("loop");
  }

  @Test
  void dataThatGoesElsewhereOrThroughTheCpuIsNotPassed() {
    disks
        .mount("/realtime", "xfs", disks.nvme("pcie"), "rtdev=/dev/" + disks.sata())
        .mount(
            "/integrity",
            "xfs",
            disks.mapper(
                "LVM-0",
                "vg-a_rimage_0",
                disks.mapper("LVM-0", "vg-a_rimage_0_iorig", disks.nvme("pcie"))))
        .mount("/vdo", "xfs", disks.mapper("LVM-0-vpool", "vg-b", disks.nvme("pcie")))
        .mount("/buffered", "xfs", disks.nvme("pcie"));
    machine.capture().directIo.put(HostPath.of("/buffered"), false);

    assertThat(verdicts()).containsExactly("no", "no", "no", "no");
  }

  @Test
  void aJournalModeThatMountinfoHidesIsNotTakenForOrdered() {
    disks
        .mount("/journal", "ext4", disks.nvme("pcie"))
        .mount("/unknown", "ext4", disks.nvme("pcie"))
        .mount("/none", "ext4", disks.nvme("pcie"))
        .mount("/writeback", "ext4", disks.nvme("pcie"), "data=writeback");
    machine
        .file("/proc/fs/ext4/nvme0n1/options", "rw\ndata=journal")
        .without("/proc/fs/ext4/nvme1n1")
        .file("/proc/fs/ext4/nvme2n1/options", "rw");

    assertThat(verdicts()).containsExactly("no", "unverified", "yes", "no");
    assertThat(volumes().get(2).allowance().why()).contains("no journal");
  }

  @Test
  void anEmptyBindMountIsNotLeftUnverifiedBesideItsOwnFileSystem() {
    String device = disks.nvme("pcie");
    disks
        .mount("/bind", "xfs", device)
        .mount("/all", "xfs", device)
        .mount("/other", "xfs", disks.nvme("pcie"));
    var host = new Transcript(disks.finish().host());
    for (String point : List.of("/bind", "/other")) {
      host.settle(
          Question.of(Question.Kind.DIRECT_IO, point),
          Answer.unknown(UnknownReason.refused(point)));
    }

    assertThat(judged(host)).containsExactly(Fastpath.YES, Fastpath.YES, Fastpath.UNVERIFIED);
  }

  @Test
  void aCoveredMountIsNotPassed() {
    disks
        .mount("/a/b", "xfs", disks.nvme("pcie"))
        .mount("/a", "xfs", disks.nvme("pcie"))
        .mount("/ab", "xfs", disks.nvme("pcie"));

    assertThat(verdicts()).containsExactly("no", "yes", "yes");
  }

  @Test
  void aMountOnTopHidesTheOneBelowAndItsChildren() {
    var mounts =
        new Mounts(
            machine
                .file(
                    "/proc/self/mountinfo",
                    "1 1 8:0 / / rw - xfs a rw\n2 1 8:1 / /m rw - xfs b rw\n3 2 8:2 / /m/x rw - xfs c rw\n4 3 8:3 / /m/x/y rw - xfs d rw\n5 2 0:9 / /m rw shared:1 - tmpfs e rw")
                .host());

    assertThat(mounts.all().map(mounts::isHidden).seen())
        .containsExactly(false, true, true, true, false);
  }

  @Test
  void rdmaAloneDoesNotMakeAMachineReady() {
    disks
        .mount("/a", "nfs4", "nas:/a", "proto=rdma")
        .mount("/b", "nfs4", "nas:/b", "proto=tcp")
        .mount("/c", "xfs", disks.nvme("rdma"));

    assertThat(verdicts()).containsExactly("unverified", "no", "unverified");
    assertThat(StorageReadiness.of(machine.host(), List.of()).checks().getLast().holds()).isEmpty();
  }

  @Test
  void theDeepestStackFitsInTheTripsToARemoteHost() {
    String pv = disks.md("raid1", disks.mapper("LVM-0", "vg-pv", disks.nvme("pcie")));
    Host host = disks.mount("/data", "ext4", disks.raidVolume("raid1", pv)).finish().host();

    List<Fastpath> remote =
        new BatchedSource(questions -> questions.stream().map(host::ask).toList(), _ -> {})
            .read(StorageStacksTest::judged);

    assertThat(remote).containsExactly(Fastpath.YES);
  }
}
