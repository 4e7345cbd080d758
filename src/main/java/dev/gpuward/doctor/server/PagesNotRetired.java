package dev.gpuward.doctor.server;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.BadPages;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Floor;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** A faulty page that is reserved is harmless. One that is not can be handed to a program. */
final class PagesNotRetired extends Rule {

  PagesNotRetired() {
    super(
        new RuleInfo("bad-pages", RuleInfo.Area.GPU, "Faulty GPU memory is still in use")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .holdsWhen(
                () ->
                    "ras/gpu_vram_bad_pages has a page that is pending or failed. It is only a hint if every page has failed under a driver before "
                        + Floor.Name.DRIVER_TRACKS_BAD_PAGES.floor()
                        + ", which may say so of retired pages too.")
            .mendedBy("Reboot, which retires pending pages; replace the card if any remain."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        machine.amd().cards(),
        card -> {
          Fact<BadPages> table = card.board().badPages();
          if (!table.is(pages -> pages.pending() + pages.failed() > 0)) {
            return CLEAR;
          }
          BadPages pages = table.require();
          Fault fault =
              pages.reserved() + pages.pending() > 0 || reportsTruly(machine)
                  ? Fault.error(card.label() + " has faulty memory that is not retired")
                  : Fault.hint(
                      card.label() + " has faulty memory; this driver cannot say if it is retired");
          return fault
              .because("Its bad pages: " + pages, table)
              .remedy(
                  "Let its work end. The driver retires bad pages as it starts; if any are pending or failed after that, replace the card.")
              .then("reboot")
              .found();
        });
  }

  /** Older drivers look a page up by its number in place of its address, and so miss each one. */
  private static boolean reportsTruly(Machine machine) throws Undecided {
    Version driver =
        machine
            .driver()
            .dkmsVersion()
            .parse(Version::parse)
            .orIfAbsent(machine.kernel()::version)
            .require();
    return Floor.Name.DRIVER_TRACKS_BAD_PAGES.floor().isMetBy(driver);
  }
}
