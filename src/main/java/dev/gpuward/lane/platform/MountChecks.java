package dev.gpuward.lane.platform;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Mount;
import dev.gpuward.system.Mounts;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;

/** What a lane assumes of its folders. Device numbers prove nothing: a bind mount shares them. */
public record MountChecks(List<HostPath> ownMounts, List<HostPath> sameMount) {

  /** The first that does not hold, or cannot be shown to. */
  public Optional<LaneReadiness> violation(Host host) {
    var mounts = new Memo<>(() -> new Mounts(host));
    try {
      for (HostPath folder : ownMounts) {
        HostPath real = host.realPath(folder).require();
        HostPath point = holding(real, mounts.get()).point();
        if (!point.equals(real)) {
          return failed(folder + " is not a mount of its own: it is part of " + point);
        }
      }
      var ids = new HashSet<String>();
      for (HostPath folder : sameMount) {
        ids.add(holding(host.realPath(folder).require(), mounts.get()).id());
      }
      return ids.size() > 1
          ? failed(
              Text.and(sameMount) + " are on different mounts, so hard links between them fail")
          : Optional.empty();
    } catch (Undecided undecided) {
      return failed("the mounts could not be checked: " + undecided.why().reason());
    }
  }

  /** A line that could not be read may be the very one. */
  private static Mount holding(HostPath path, Mounts mounts) throws Undecided {
    var _ = mounts.all().require();
    return mounts
        .holding(path)
        .orElseThrow(() -> new Undecided("the mount table does not cover " + path));
  }

  private static Optional<LaneReadiness> failed(String message) {
    return Optional.of(new LaneReadiness(LaneReadiness.State.PREMISE_FAILED, message));
  }
}
