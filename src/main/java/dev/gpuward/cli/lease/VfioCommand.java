package dev.gpuward.cli.lease;

import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.LenientGroup;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.cli.frame.Verb;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.lease.vfio.PassthroughCheck;
import java.util.List;

/** gpuward vfio. */
public final class VfioCommand extends LenientGroup {
  static final ValueOption GPU = new ValueOption("--gpu", "GPU");

  public VfioCommand() {
    super(
        "vfio",
        "1..*",
        new Verb("status", "Say whether each card can go to a virtual machine.", VfioStatus::new),
        new Verb(
            "run",
            "Clear a card, run a virtual machine with it, and wait for its return.",
            VfioRun::new));
  }

  /** A card of this machine must not be lent when the user meant another machine's. */
  @Override
  protected boolean mayIgnore(String action, String word) {
    return action.equals("status");
  }

  static List<PassthroughCheck> chosen(
      Listing<PassthroughCheck> all, Host host, Arguments arguments) {
    if (arguments.value(GPU).isEmpty()) {
      return all.seen();
    }
    var selector =
        new GpuSelector(arguments.value(GPU).get()).withoutVisibilityFilters(host::variable);
    List<Gpu> gpus = new Inventory(host).all().seen();
    List<Gpu> named =
        all.whyIncomplete().isEmpty() ? selector.requireAny(gpus) : selector.matching(gpus);
    List<PciAddress> addresses = Listing.of(named, "").collect(Gpu::pci).seen();
    return all.seen().stream().filter(card -> addresses.contains(card.address())).toList();
  }
}
