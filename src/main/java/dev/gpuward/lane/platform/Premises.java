package dev.gpuward.lane.platform;

import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/** What a lane assumes of its folders. Device numbers prove nothing: a bind mount shares them. */
public record Premises(List<HostPath> ownMounts, List<HostPath> sameMount) {
  /** A line of the mount table. */
  public record Mounted(String id, String parent, HostPath point) {}

  /** The first that does not hold, or cannot be shown to. */
  public Optional<Readiness> breach(Host host, Listing<Mounted> table) {
    try {
      for (HostPath folder : ownMounts) {
        HostPath real = host.realPath(folder).need();
        HostPath point = holding(real, table.need()).point();
        if (!point.equals(real)) {
          return failed(folder + " is not a mount of its own: it is part of " + point);
        }
      }
      var mounts = new HashSet<String>();
      for (HostPath folder : sameMount) {
        mounts.add(holding(host.realPath(folder).need(), table.need()).id());
      }
      return mounts.size() > 1
          ? failed(
              Text.and(sameMount) + " are on different mounts, so hard links between them fail")
          : Optional.empty();
    } catch (Undecided undecided) {
      return failed("the mounts could not be checked: " + undecided.gap().reason());
    }
  }

  /** Descends as the kernel does, so that a mount which another one covers does not count. */
  private static Mounted holding(HostPath path, List<Mounted> table) throws Undecided {
    List<Mounted> onTheWay =
        table.stream()
            .filter(mount -> path.isWithin(mount.point()))
            .sorted(Order.by(mount -> mount.point().names().size()))
            .toList();
    if (onTheWay.isEmpty()) {
      throw new Undecided("the mount table does not cover " + path);
    }
    Mounted current = onTheWay.getFirst();
    for (Mounted next : onTheWay) {
      if (next.parent().equals(current.id())) {
        current = next;
      }
    }
    return current;
  }

  private static Optional<Readiness> failed(String message) {
    return Optional.of(new Readiness(Readiness.State.PREMISE_FAILED, message));
  }
}
