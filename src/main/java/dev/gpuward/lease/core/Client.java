package dev.gpuward.lease.core;

import dev.gpuward.system.ProcessId;
import java.util.Set;

/**
 * The process that asked for a lease, as the kernel named it. Its descendants are the members.
 *
 * @param group its process group
 * @param bystanders the children that it had before it asked, which never become members
 */
public record Client(
    ProcessId process, long uid, int group, Set<Integer> bystanders, long askedAt, Link link) {

  public enum Link {
    CONNECTED,
    /** The daemon was restarted, and this client has not yet called again. */
    AWAITED,
    LOST
  }

  Client with(Link other) {
    return new Client(process, uid, group, bystanders, askedAt, other);
  }
}
