package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Kernel;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/** A kernel's own driver knows only the GPUs of its day. */
final class KernelTooOld extends Rule {

  KernelTooOld() {
    super(
        new Entry("kernel-too-old", Entry.Area.DRIVER, "The kernel is older than the GPU")
            .on(Platform.LINUX)
            .with(NEEDS_AMD_GPU)
            .causedBy("gpu-unsupported")
            .holdsWhen(
                "With the kernel's own driver, a GPU is not up on a kernel below its floor; or gfx1151 is up below 6.16.9 (a warning). Kernels with backported drivers are left out.")
            .mendedBy("Install a newer kernel."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Kernel kernel = machine.kernel();
    Listing<AmdCard> cards =
        machine
            .amd()
            .cards()
            .filter(
                card -> {
                  Gfx gfx = card.gfx().need();
                  Optional<Version> floor =
                      card.isUp()
                          ? Optional.of(KernelFloors.STRIX_HALO_MEMORY)
                              .filter(_ -> gfx.isStrixHalo())
                          : KernelFloors.of(gfx);
                  return floor.isPresent() && kernel.version().need().compareTo(floor.get()) < 0;
                });
    if (cards.isEmpty()
        || machine.driver().dkmsVersion().exists()
        || kernel.isRedHatLike()
        || KernelFloors.isFixedOem(kernel)) {
      return CLEAR;
    }
    AmdCard card =
        cards.find(candidate -> !candidate.isUp()).seen().orElse(cards.seen().getFirst());
    Gfx gfx = card.gfx().need();
    Fault fault =
        card.isUp()
            ? Fault.warning("This kernel shows programs only 15.5 GB of the GPU's memory")
            : Fault.error("This kernel is too old for " + card.label());
    fault.because(
        "The kernel is "
            + kernel.release().need()
            + ", and "
            + gfx
            + " needs "
            + (card.isUp() ? KernelFloors.STRIX_HALO_MEMORY : KernelFloors.of(gfx).orElseThrow())
            + " or later",
        kernel.release());
    return fault
        .remedy(
            gfx.isStrixHalo()
                ? "Install kernel 6.18.4 or later (on Ubuntu, 6.17.0-19), and use ROCm 7.2, or 7.11 and later:"
                : "Install a newer kernel:",
            new Admin(machine).installNewerKernel())
        .then("reboot")
        .found();
  }
}
