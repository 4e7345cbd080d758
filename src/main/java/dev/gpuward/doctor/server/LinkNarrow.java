package dev.gpuward.doctor.server;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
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
        new Entry("pcie-link-narrow", Entry.Area.GPU, "A GPU's PCIe link has lost lanes")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(Entry.Trait.SUPPLEMENTARY)
            .holdsWhen(
                "The link between a card and its slot is narrower than both can do, and either the card is busy or that width is none of its idle levels. For a Radeon it is only a hint unless a server is judged, as desktop boards share lanes between slots.")
            .mendedBy("Reseat the card and any riser."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        machine.amd().cards().filter(card -> !card.integrated().need()),
        card -> {
          Fact<SlotLink> link = card.board().slotLink();
          if (!link.is(SlotLink::isNarrow)) {
            return CLEAR;
          }
          boolean matters = machine.focus().demands().isServer() || card.gfx().need().isInstinct();
          return new Fault(
                  matters ? Severity.WARNING : Severity.HINT,
                  card.label() + " has a narrow PCIe link: " + link.need())
              .because(
                  "It uses "
                      + Text.count(link.need().width(), "lane")
                      + ", and the card and the slot can both do "
                      + link.need().possible(),
                  link)
              .remedy(
                  "Power off, and reseat the card and any riser. Check in the firmware setup that the slot does not share its lanes.")
              .then("start the machine again")
              .found();
        });
  }
}
