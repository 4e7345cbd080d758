package dev.gpuward.storage;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Mount;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Walks stacks of block devices in sysfs. Each device is read once. */
final class BlockDevices {
  private static final HostPath BY_NAME = HostPath.of("/sys/class/block");
  private static final Pattern STACKED = Pattern.compile("dm-\\d+|md\\d+");
  private static final Pattern CONTROLLER = Pattern.compile("nvme\\d+");
  private static final int DEEPEST = 64;

  private final Host host;
  private final DeviceMapper mapper;
  private final Map<String, Layer> read = new HashMap<>();
  private final Set<String> walking = new HashSet<>();

  BlockDevices(Host host) {
    this.host = host;
    this.mapper = new DeviceMapper(host);
  }

  Layer under(Mount mount) {
    return mount.hasDeviceNumber()
        ? at(HostPath.of("/sys/dev/block").resolve(mount.number()))
        : behind(mount.source());
  }

  /** The device that a path in /dev names. In a container that path is often missing. */
  Layer behind(String node) {
    HostPath path = HostPath.of(node);
    HostPath real = host.realPath(path).ifKnown().orElse(path);
    Optional<HostPath> mapped =
        real.parent().name().equals("mapper")
            ? host.list(BY_NAME, "dm-*")
                .find(folder -> host.text(folder.resolve("dm/name")).is(real.name()::equals))
                .ifKnown()
            : Optional.empty();
    return at(mapped.orElse(BY_NAME.resolve(real.name())));
  }

  private Layer at(HostPath link) {
    try {
      // These are never partitions, and each question spared is a round trip to a remote host.
      if (STACKED.matcher(link.name()).matches()) {
        return whole(link);
      }
      HostPath folder =
          host.realPath(link)
              .expected(link.name() + " is gone, or sysfs does not show it")
              .require();
      return !STACKED.matcher(folder.name()).matches()
              && host.existing(folder.resolve("partition")).exists()
          ? whole(folder.parent()).asPartition(folder.name())
          : whole(folder);
    } catch (Undecided e) {
      return Layer.unknown(link.name(), e.why().reason());
    }
  }

  private Layer whole(HostPath folder) {
    String name = folder.name();
    Layer layer = read.get(name);
    if (layer != null) {
      return layer;
    }
    if (walking.size() == DEEPEST || !walking.add(name)) {
      return Layer.unknown(name, "the devices under " + name + " form a loop");
    }
    layer =
        name.startsWith("dm-") || name.startsWith("md")
            ? stacked(folder)
            : name.startsWith("nvme") ? nvme(folder) : plain(name);
    walking.remove(name);
    read.put(name, layer);
    return layer;
  }

  private Layer stacked(HostPath folder) {
    String name = folder.name();
    Listing<HostPath> members =
        host.list(folder.resolve("slaves"), "*").map(member -> BY_NAME.resolve(member.name()));
    var below = new ArrayList<>(members.map(this::at).seen());
    if (members.whyIncomplete().isPresent() || below.isEmpty()) {
      below.add(
          Layer.unknown(
              "?",
              members
                  .whyIncomplete()
                  .map(UnknownReason::reason)
                  .orElse(name + " is gone, or has no devices under it")));
    }
    if (name.startsWith("dm-")) {
      return mapper.layer(folder, members, below);
    }
    Fact<String> level = host.text(folder.resolve("md/level")).filter(text -> !text.isEmpty());
    return Layer.of(
        name,
        "md",
        level.ifKnown().orElse(""),
        level
            .ifKnown()
            .map(known -> Raid.judge(name, known))
            .orElse(FastpathSupport.unverified("the RAID level of " + name + " could not be read"))
            .and(
                FastpathSupport.remark(
                    "some amdgpu builds follow only device-mapper stacks, not md")),
        below);
  }

  private Layer nvme(HostPath folder) {
    String name = folder.name();
    try {
      boolean isHead = folder.parent().name().startsWith("nvme-subsys");
      List<HostPath> controllers = isHead ? pathsTo(folder) : List.of(folder.parent());
      String transport =
          controllers.size() == 1
              ? host.text(controllers.getFirst().resolve("transport")).require()
              : "";
      if (transport.isEmpty() || (isHead && transport.equals("pcie"))) {
        return Layer.leaf(
            name,
            "mpath",
            FastpathSupport.no(
                name
                    + " is a native multipath head, which has no PCI device; for a local drive, boot with nvme_core.multipath=N"));
      }
      return switch (transport) {
        case "pcie" -> Layer.leaf(name, "nvme", FastpathSupport.FINE);
        case "rdma" ->
            Layer.leaf(name, "nvmeof-rdma", FastpathSupport.overRdma(name + ", NVMe over RDMA,"));
        default ->
            Layer.leaf(
                name,
                transport.equals("loop") ? "nvme-loop" : "nvmeof-" + transport,
                FastpathSupport.no(name + " is NVMe over " + transport + ", not a local drive"));
      };
    } catch (Undecided e) {
      return Layer.unknown(name, e.why().reason());
    }
  }

  /** The controllers that reach a head nvmeSnN have a hidden nvmeScCnN. */
  private List<HostPath> pathsTo(HostPath head) throws Undecided {
    String path = "nvme*c*" + head.name().substring(head.name().lastIndexOf('n'));
    return host.list(head.parent(), "nvme*")
        .filter(
            entry ->
                CONTROLLER.matcher(entry.name()).matches() && !host.list(entry, path).isEmpty())
        .require();
  }

  private static Layer plain(String name) {
    String backing =
        name.matches("x?vd[a-z]+")
            ? "virtio"
            : name.matches("[sh]d[a-z]+|sr\\d+") ? "scsi" : name.startsWith("loop") ? "loop" : name;
    return Layer.leaf(
        name,
        backing,
        FastpathSupport.no(
            name
                + (backing.equals(name) ? " is" : " is a " + backing + " device,")
                + " not local NVMe"));
  }
}
