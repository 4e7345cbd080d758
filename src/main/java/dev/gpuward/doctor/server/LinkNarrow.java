package dev.gpuward.doctor.server;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.Severity;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.SlotLink;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** Speed is not judged, since an idle link slows down. */
final class LinkNarrow extends Rule {
  LinkNarrow() {
    super(
        new RuleInfo("pcie-link-narrow", RuleInfo.Area.GPU, "A GPU's PCIe link has lost lanes")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .holdsWhen(
                "The link between a card and its slot is narrower than both can do, and either the card is busy or that width is none of its idle levels. For a Radeon it is only a hint unless a server is judged, as desktop boards share lanes between slots.")
            .mendedBy("Reseat the card and any riser."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        machine.amd().cards().filter(card -> !card.integrated().require()),
        card -> {
          Fact<SlotLink> link = card.board().slotLink();
          if (!link.is(SlotLink::isNarrow)) {
            return CLEAR;
          }
          boolean matters =
              machine.focus().expectations().isServer() || card.gfx().require().isInstinct();
          return new Fault(
                  matters ? Severity.WARNING : Severity.HINT,
                  card.label() + " has a narrow PCIe link: " + link.require())
              .because(
                  "It uses "
                      + Text.count(link.require().width(), "lane")
                      + ", and the card and the slot can both do "
                      + link.require().possible(),
                  link)
              .remedy(
                  "Power off, and reseat the card and any riser. Check in the firmware setup that the slot does not share its lanes.")
              .then("start the machine again")
              .found();
        });
  }
}
