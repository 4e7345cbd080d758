package dev.gpuward.storage;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Mount;
import dev.gpuward.system.Mounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Judges mounts by their file system, their stack of devices and a probe. */
final class Volumes {
  private static final Search DATA_MODE = new Search("ext4-data-mode", "^data=[a-z]+");

  private final Host host;
  private final Mounts mounts;
  private final BlockDevices blocks;
  private final Map<String, Fact<Boolean>> probedByNumber = new HashMap<>();

  Volumes(Host host, Mounts mounts) {
    this.host = host;
    this.mounts = mounts;
    this.blocks = new BlockDevices(host);
  }

  /** {@code within} are paths on it, to probe if the mount point itself is closed. */
  Volume judge(Mount mount, List<HostPath> within) {
    var devices = new ArrayList<>(List.of(device(mount)));
    mount.option("rtdev").ifPresent(node -> devices.add(blocks.behind(node)));
    Fact<String> mode =
        mount.type().equals("ext4")
            ? dataMode(mount, devices.getFirst().name())
            : Fact.absent(mount.type());
    FastpathSupport allowance =
        mounts.isHidden(mount)
            ? FastpathSupport.no("another mount covers it, so this path does not reach it")
            : mount.isNfs() ? devices.getFirst().whole() : fileSystem(mount, mode);
    Fact<Boolean> directIo = Fact.absent(mount.point());
    if (allowance.fastpath() != Fastpath.NO) {
      directIo = host.directIo(mount.point()).expected();
      for (HostPath path : within) {
        directIo = directIo.or(() -> host.directIo(path));
      }
      boolean wasTriedInVain =
          directIo
              .whyUnknown()
              .filter(cause -> cause.kind() != UnknownReason.Kind.NOT_CAPTURED)
              .isPresent();
      if (wasTriedInVain && mount.hasDeviceNumber()) {
        directIo =
            directIo.or(
                () -> probedByNumber.computeIfAbsent(mount.number(), this::probeAnyMountOf));
      }
    }
    for (Layer device : devices) {
      allowance = allowance.and(device.whole());
    }
    return new Volume(mount, mode.ifKnown(), devices, directIo, allowance.and(probed(directIo)));
  }

  /** Bind mounts share their file system, so a file under any of them will do. */
  private Fact<Boolean> probeAnyMountOf(String number) {
    return mounts
        .all()
        .filter(mount -> mount.number().equals(number) && !mounts.isHidden(mount))
        .collect(mount -> host.directIo(mount.point()))
        .findAny();
  }

  private Layer device(Mount mount) {
    if (mount.isNfs()) {
      boolean rdma = Set.of("rdma", "rdma6").contains(mount.option("proto").orElse(""));
      return Layer.leaf(
          mount.source(),
          "nfs",
          rdma
              ? FastpathSupport.overRdma("NFS over RDMA")
              : FastpathSupport.no("NFS needs proto=rdma"));
    }
    return mount.isVolume()
        ? blocks.under(mount)
        : Layer.leaf("-", "-", FastpathSupport.no("it has no block device"));
  }

  /** mountinfo leaves out a mode that is the superblock's default. */
  private Fact<String> dataMode(Mount mount, String device) {
    HostPath file = HostPath.of("/proc/fs/ext4/" + device + "/options");
    Listing<String> lines = host.search(file, DATA_MODE).map(Search.Match::text);
    Fact<HostPath> exists = host.existing(file).expected();
    return Fact.of(mount.option("data"), Mount.TABLE)
        .orIfAbsent(
            () ->
                Fact.derive(
                    file,
                    () ->
                        Fact.known(
                            Mount.valueIn(lines.require(), "data").orElse("none"),
                            exists.require())));
  }

  private static FastpathSupport fileSystem(Mount mount, Fact<String> mode) {
    if (!mount.type().equals("ext4")) {
      return mount.type().equals("xfs")
          ? FastpathSupport.FINE
          : FastpathSupport.no("hipFile needs xfs or ext4, not " + mount.type());
    }
    try {
      String data = mode.require();
      if (data.equals("ordered")) {
        return FastpathSupport.FINE;
      }
      if (data.equals("journal") || mount.option("data").isPresent()) {
        return FastpathSupport.no("it has data=" + data + "; mount it with data=ordered");
      }
      return FastpathSupport.remark(
          "AMD asks for data=ordered, but hipFile cannot see that this "
              + (data.equals("none") ? "has no journal" : "is " + data));
    } catch (Undecided e) {
      return FastpathSupport.unverified("its journal mode is unknown: " + e.why().reason());
    }
  }

  private static FastpathSupport probed(Fact<Boolean> directIo) {
    try {
      return directIo.is(opens -> !opens)
          ? FastpathSupport.no("it refuses O_DIRECT")
          : FastpathSupport.FINE;
    } catch (Undecided e) {
      return FastpathSupport.unverified(
          e.why().kind() == UnknownReason.Kind.TIMED_OUT
              ? "the O_DIRECT probe timed out: is it frozen, or its server gone?"
              : "O_DIRECT could not be tried: on the machine itself, name a file on it that you can read, or run this with sudo");
    }
  }
}
