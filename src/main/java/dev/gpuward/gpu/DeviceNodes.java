package dev.gpuward.gpu;

import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Node;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.User;
import dev.gpuward.system.Session;

/** The files in /dev through which programs reach AMD GPUs, and who may open them. */
public final class DeviceNodes {
  public static final HostPath KFD = HostPath.of("/dev/kfd");

  public record Device(HostPath path, Node node) {}

  private final Host host;
  private final Inventory inventory;
  private final Session session;

  public DeviceNodes(Host host, Inventory inventory, Session session) {
    this.host = host;
    this.inventory = inventory;
    this.session = session;
  }

  public Fact<Device> kfd() {
    return device(KFD);
  }

  /** Those of AMD GPUs that exist. */
  public Listing<Device> renderNodes() {
    return inventory.cards().flatMap(AmdCard::renderNodes).collect(this::device).from("/dev/dri");
  }

  /** Any GPU's, for a container that may not show which is whose. */
  public Listing<HostPath> anyRenderNodes() {
    return host.list(HostPath.of("/dev/dri"), "renderD*");
  }

  public Listing<Device> all() {
    return kfd().toListing().plus(renderNodes());
  }

  /** The runtime stops at the first that it may not open, even one of a GPU that is not wanted. */
  public Listing<Device> closedTo(User user) {
    return all()
        .filter(device -> !device.node().letsIn(user) && !host.aclLetsIn(device.path(), user));
  }

  public Listing<Device> closedToPerson() {
    return all()
        .filter(
            device -> {
              User person = session.person().need();
              return !device.node().letsIn(person)
                  && !(session.isUnderSudo()
                      ? host.aclLetsIn(device.path(), person)
                      : host.access(device.path()).need());
            });
  }

  /**
   * Those that the system refuses although their mode allows, as SELinux or a device cgroup does.
   */
  public Listing<Device> vetoed() {
    // A job is refused the GPUs that are withheld from it, and the runtime passes over those.
    Listing<Device> offered =
        inventory.kfd().gpuNodes().collect(KfdNode::renderNode).collect(this::device);
    return kfd()
        .toListing()
        .plus(offered)
        .filter(
            device ->
                device.node().letsIn(session.person().need())
                    && !host.access(device.path()).need());
  }

  public boolean isKfdVetoed() throws Undecided {
    return kfd().exists() && vetoed().any(device -> device.path().equals(KFD));
  }

  public boolean exist() throws Undecided {
    return kfd().exists() && !renderNodes().isEmpty();
  }

  public boolean areOpenToPerson() throws Undecided {
    return exist() && closedToPerson().isEmpty() && vetoed().isEmpty();
  }

  private Fact<Device> device(HostPath path) {
    return host.stat(path).map(node -> new Device(path, node));
  }
}
