package dev.gpuward.system;

import dev.gpuward.base.Order;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tool with which a machine's kernel options are changed. */
public enum BootLoader {
  GRUB,
  GRUBBY,
  KERNELSTUB,
  OTHER;

  public static BootLoader guess(Host host) {
    Optional<Distribution> distribution = Distribution.of(host).ifKnown();
    Distribution.Family family =
        distribution.map(Distribution::family).orElse(Distribution.Family.OTHER);
    if (distribution.filter(known -> known.isLike("pop")).isPresent()) {
      return KERNELSTUB;
    }
    if (family == Distribution.Family.FEDORA) {
      return GRUBBY;
    }
    // systemd-boot and Proxmox keep the options there.
    if (host.stat(HostPath.of("/etc/kernel/cmdline")).isKnown()) {
      return OTHER;
    }
    return family == Distribution.Family.DEBIAN
            || host.stat(HostPath.of("/etc/default/grub")).isKnown()
        ? GRUB
        : OTHER;
  }

  /** The files that GRUB's tools read, in their order. */
  public static List<HostPath> grubSettings(Host host) {
    return Stream.concat(
            Stream.of(HostPath.of("/etc/default/grub")),
            host
                .list(HostPath.of("/etc/default/grub.d"), "*.cfg")
                .sorted(Order.by(HostPath::name))
                .seen()
                .stream())
        .toList();
  }
}
