package dev.gpuward.doctor.server;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.Severity;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.Board;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** A card that was replaced, or that an update missed. */
final class FirmwareDiffers extends Rule {
  FirmwareDiffers() {
    super(
        new RuleInfo("firmware-differs", RuleInfo.Area.GPU, "Like cards run different firmware")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .holdsWhen(
                "Cards with the same device, subsystem and revision ids differ in their video BIOS or their SMC, SOS or MEC firmware. For Radeons it is only a hint.")
            .mendedBy("Bring every card to one release, with the server maker's update."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        Peers.of(machine),
        sameChip ->
            each(
                Listing.of(Peers.split(sameChip, card -> card.board().variant()), ""),
                FirmwareDiffers::compare));
  }

  private static List<Fault> compare(List<AmdCard> cards) throws Undecided {
    var fault =
        new Fault(
            cards.getFirst().gfx().require().isInstinct() ? Severity.WARNING : Severity.HINT,
            "Like cards run different firmware");
    Listing<String> differing =
        Listing.of(Board.FIRMWARE, "")
            .filter(part -> Peers.cite(fault, part, cards, card -> card.board().firmware(part)));
    return differing.isEmpty()
        ? CLEAR
        : fault
            .remedy(
                "Bring every card to one release, with the firmware update of the server's maker.")
            .then("power the machine off and on")
            .found();
  }
}
