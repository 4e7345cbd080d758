package dev.gpuward.system;

import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The mount table, and which mounts their paths still reach. */
public final class Mounts {
  private final Listing<Mount> all;
  private final Map<String, Mount> byId = new HashMap<>();

  /** Each mount's parent and point. */
  private final Set<String> places = new HashSet<>();

  public Mounts(Host host) {
    all =
        host.text(Mount.TABLE)
            .expected()
            .expand(text -> Listing.of(Text.split(text, '\n'), Mount.TABLE))
            .collect(line -> Fact.known(line, Mount.TABLE).parse(Mount::parse));
    for (Mount mount : all.seen()) {
      byId.put(mount.id(), mount);
      if (!mount.id().equals(mount.parent())) {
        places.add(mount.parent() + mount.point());
      }
    }
  }

  public Listing<Mount> all() {
    return all;
  }

  /** Whether a later mount covers it, or covers one of the mounts that it hangs from. */
  public boolean isHidden(Mount mount) {
    boolean hidden = places.contains(mount.id() + mount.point());
    var visited = new HashSet<String>();
    for (Mount link = mount;
        !hidden && link != null && visited.add(link.id());
        link = byId.get(link.parent())) {
      for (HostPath folder = link.point(); !hidden && !folder.isRoot(); ) {
        folder = folder.parent();
        hidden = places.contains(link.parent() + folder);
      }
    }
    return hidden;
  }

  /** For a path with no links left in it. */
  public Optional<Mount> holding(HostPath path) {
    return all.seen().stream()
        .filter(mount -> path.isWithin(mount.point()) && !isHidden(mount))
        .max(Order.by(mount -> mount.point().names().size()));
  }
}
