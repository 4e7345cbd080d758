package dev.gpuward.survey.sample;

import dev.gpuward.host.HostPath;
import dev.gpuward.system.Kernel;
import dev.gpuward.system.Mount;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Block devices and mounts for a {@link FakeMachine}. A method that adds a device returns its name.
 */
public final class Disks {
  private static final String VIRTUAL = "/sys/devices/virtual/block/";

  private final FakeMachine machine;
  private final Map<String, String> numbers = new HashMap<>();
  private final StringBuilder raidTable = new StringBuilder();
  private final StringBuilder mounts = new StringBuilder("1 0 0:1 / / rw - rootfs rootfs rw");
  private int lastMount = 1;
  private int rootMount = 1;

  public Disks(FakeMachine machine) {
    this.machine = machine;
  }

  static FakeMachine workstation(FakeMachine machine) {
    var disks = new Disks(machine);
    disks.mount("/", "ext4", disks.nvme("pcie")).mount("/mnt/archive", "xfs", disks.sata());
    return disks.finish().file("/proc/kallsyms", "0 T _text");
  }

  static FakeMachine server(FakeMachine machine) {
    var disks = new Disks(machine);
    disks
        .mount("/", "ext4", disks.nvme("pcie"))
        .mount(
            "/data",
            "xfs",
            disks.md("raid5", disks.nvme("pcie"), disks.nvme("pcie"), disks.nvme("pcie")))
        .mount(
            "/scratch", "xfs", disks.raidVolume("raid0", disks.nvme("pcie"), disks.nvme("pcie")));
    return disks.finishWithHipFile();
  }

  /** With a driver and a ROCm 7.2.1 that have hipFile's calls. */
  public FakeMachine finishWithHipFile() {
    machine
        .capture()
        .exports
        .put(
            HostPath.of("/opt/rocm-7.2.1/lib/libamdhip64.so.7"),
            List.of("hipAmdFileRead", "hipAmdFileWrite"));
    return finish().file("/proc/kallsyms", "0 t kfd_ais_rw_file\t[amdgpu]");
  }

  public String nvme(String transport) {
    String controller = "/sys/devices/pci0000:00/nvme/nvme" + numbers.size();
    machine.file(controller + "/transport", transport);
    return add(controller + "/nvme" + numbers.size() + "n1");
  }

  public String sata() {
    return add(
        "/sys/devices/pci0000:00/ata/block/sd"
            + (char) ('a' + numbers.size() / 26 % 26)
            + (char) ('a' + numbers.size() % 26));
  }

  public String md(String level, String... members) {
    String folder = VIRTUAL + "md" + numbers.size();
    machine.file(folder + "/md/level", level);
    return add(folder, members);
  }

  public String mapper(String uuid, String label, String... members) {
    String folder = VIRTUAL + "dm-" + numbers.size();
    machine.file(folder + "/dm/uuid", uuid).file(folder + "/dm/name", label);
    return add(folder, members);
  }

  public String raidVolume(String level, String... members) {
    String label = "vg-lv" + numbers.size();
    String[] legs = new String[members.length];
    Arrays.setAll(legs, i -> mapper("LVM-0", label + "_rimage_" + i, members[i]));
    raidTable.append(label + ": 0 8192 raid " + level + " 1 128\n");
    return mapper("LVM-0", label, legs);
  }

  private String add(String folder, String... members) {
    String name = HostPath.of(folder).name();
    String number = "259:" + numbers.size();
    numbers.put(name, number);
    machine
        .file(folder + "/dev", number)
        .link("/sys/dev/block/" + number, folder)
        .link("/sys/class/block/" + name, folder);
    for (String member : members) {
      machine.link(folder + "/slaves/" + member, "/sys/class/block/" + member);
    }
    return name;
  }

  /**
   * For a source that is no device of this machine, such as an NFS export, the number is made up.
   */
  public Disks mount(String point, String type, String source, String... options) {
    mounts.append(
        "\n"
            + String.join(
                " ",
                Integer.toString(++lastMount),
                Integer.toString(rootMount),
                numbers.getOrDefault(source, "0:" + lastMount),
                "/",
                Mount.escape(point),
                "rw - " + type,
                numbers.containsKey(source) ? "/dev/" + source : source,
                "rw," + String.join(",", options)));
    rootMount = point.equals("/") ? lastMount : rootMount;
    machine.capture().root.putFolder(HostPath.of(point));
    machine.capture().directIo.put(HostPath.of(point), true);
    if (type.equals("ext4")) {
      machine.file("/proc/fs/ext4/" + source + "/options", "rw\ndata=ordered");
    }
    return this;
  }

  public FakeMachine finish() {
    return machine
        .file(Mount.TABLE.toString(), mounts)
        .file(
            "/boot/config-" + new Kernel(machine.host()).release().ifKnown().orElseThrow(),
            "CONFIG_PCI_P2PDMA=y")
        .program(
            "/usr/sbin/dmsetup", List.of("table", "--target", "raid"), 0, raidTable.toString());
  }
}
