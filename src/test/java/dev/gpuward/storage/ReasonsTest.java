package dev.gpuward.storage;

import static dev.gpuward.Machines.ubuntu;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.survey.sample.Disks;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The WHY column: what is said of each kind of device. */
class ReasonsTest {
  private final FakeMachine machine = ubuntu();
  private final Disks disks = new Disks(machine);

  private FastpathSupport of(String device) {
    return StorageReadiness.of(disks.mount("/data", "xfs", device).finish().host(), List.of())
        .volumes()
        .seen()
        .getLast()
        .allowance();
  }

  /** A device in that folder of sysfs, which mountinfo names by its path alone. */
  private String at(String folder) {
    String name = HostPath.of(folder).name();
    machine.file(folder + "/dev", "1:1").link("/sys/class/block/" + name, folder);
    return "/dev/" + name;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      vda     | vda is a virtio device, not local NVMe
      xvdb    | xvdb is a virtio device, not local NVMe
      sda     | sda is a scsi device, not local NVMe
      loop3   | loop3 is a loop device, not local NVMe
      mmcblk0 | mmcblk0 is not local NVMe
      """)
  void aDeviceThatIsNotNvmeIsNamedByItsKind(String name, String why) {
    assertThat(of(at("/sys/devices/platform/block/" + name))).isEqualTo(FastpathSupport.no(why));
  }

  @ParameterizedTest
  @CsvSource({"raid5, stages data in RAM", "faulty, does not pass I/O straight on"})
  void onlyParityIsSaidToStageData(String level, String why) {
    assertThat(of(disks.md(level, disks.nvme("pcie"))).why()).endsWith(why);
  }

  @Test
  void anArrayWithNoLevelIsUnverified() {
    assertThat(of(disks.md("", disks.nvme("pcie"))))
        .isEqualTo(FastpathSupport.unverified("the RAID level of md1 could not be read"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mpath-0     | NO  | dm-1 is dm-multipath
      other       | NO  | dm-1 is a mapper device that is not LVM's
      LVM-0-tpool | YES | AMD's documents do not name thin volumes
      LVM-0       | YES | ''
      """)
  void aMapperDeviceIsToldByItsUuid(String uuid, Fastpath fastpath, String why) {
    assertThat(of(disks.mapper(uuid, "vg-lv", disks.nvme("pcie"))))
        .isEqualTo(new FastpathSupport(fastpath, why));
  }

  @ParameterizedTest
  @CsvSource({"vg-lv_mimage_0, AMD's documents do not name old-style mirror volumes", "vg-pv, ''"})
  void anOldMirrorIsToldByItsLegs(String leg, String remark) {
    assertThat(of(disks.mapper("LVM-0", "vg-lv", disks.mapper("LVM-0", leg, disks.nvme("pcie")))))
        .isEqualTo(FastpathSupport.remark(remark));
  }

  @Test
  void aRefusedDmsetupAsksForRoot() {
    disks.mount("/data", "xfs", disks.raidVolume("raid1", disks.nvme("pcie")));
    Host host =
        disks
            .finish()
            .program("/usr/sbin/dmsetup", List.of("table", "--target", "raid"), 1, "")
            .host();

    assertThat(StorageReadiness.of(host, List.of()).volumes().seen().getFirst().allowance().why())
        .contains("run this with sudo");
  }

  @Test
  void aMapperPathThatAContainerLacksIsFoundByItsName() {
    disks.mapper("CRYPT-0", "secret", disks.nvme("pcie"));
    disks.mapper("LVM-0", "vg-plain", disks.nvme("pcie"));

    assertThat(of("/dev/mapper/vg-plain")).isEqualTo(FastpathSupport.FINE);
  }

  @Test
  void aPartitionIsJudgedByItsDisk() {
    String disk = "/sys/devices/pci0000:00/nvme/nvme0/" + disks.nvme("tcp");
    machine.file(disk + "/nvme0n1p1/partition", 1);

    assertThat(of(at(disk + "/nvme0n1p1")))
        .isEqualTo(FastpathSupport.no("nvme0n1 is NVMe over tcp, not a local drive"));
  }

  @ParameterizedTest
  @CsvSource({"pcie, nvme_core.multipath=N", "tcp, NVMe over tcp", "rdma, hardware RDMA card"})
  void aMultipathHeadIsJudgedByTheOneControllerThatReachesIt(String transport, String why) {
    String subsystem = "/sys/devices/virtual/nvme-subsystem/nvme-subsys0/";
    machine
        .file(subsystem + "nvme0/transport", transport)
        .file(subsystem + "nvme0/nvme0c0n1/dev", "")
        .file(subsystem + "nvme1/transport", "fc")
        .file(subsystem + "nvme1/nvme0c1n2/dev", "");

    assertThat(of(at(subsystem + "nvme0n1")).why()).contains(why);
  }

  @Test
  void ofTwoEqualReasonsTheFirstIsKept() {
    assertThat(FastpathSupport.no("first").and(FastpathSupport.no("second")).why())
        .isEqualTo("first");
    assertThat(FastpathSupport.FINE.and(FastpathSupport.remark("second")).why())
        .isEqualTo("second");
  }

  @Test
  void aRelativePathIsJudgedByTheVolumeThatHoldsItAlone() {
    disks.mount("/fast", "xfs", disks.nvme("pcie")).mount("/home/sam/slow", "xfs", disks.sata());

    StorageReadiness readiness = StorageReadiness.of(disks.finish().host(), List.of("slow"));

    assertThat(readiness.volumes().seen())
        .extracting(volume -> volume.mount().point().toString())
        .containsExactly("/home/sam/slow");
    assertThat(readiness.checks().getLast().holds()).contains(false);
    assertThat(readiness.elsewhere()).containsExactly(HostPath.of("/fast"));
  }
}
