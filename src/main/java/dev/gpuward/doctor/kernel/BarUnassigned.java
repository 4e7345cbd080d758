package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.KernelMessages;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** A large card's memory window does not fit below 4 GiB. */
final class BarUnassigned extends Rule {

  BarUnassigned() {
    super(
        new RuleInfo("bar-unassigned", RuleInfo.Area.GPU, "The GPU's memory window has no address")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy("gpu-unsupported")
            .holdsWhen(
                "A GPU is not up, and its first BAR is zero or the kernel log says that a BAR could not be assigned.")
            .mendedBy("Turn on Above 4G Decoding and turn off CSM; else try pci=realloc."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<AmdCard> cards =
        machine
            .amd()
            .down()
            .filter(
                card ->
                    zeroStart(card)
                        .or(() -> failures(machine, card).findAny().map(_ -> 0L))
                        .exists());
    if (cards.isEmpty()) {
      return CLEAR;
    }
    AmdCard card = cards.seen().getFirst();
    Fault fault =
        Fault.error("The firmware left no address space for " + named(cards))
            .quoting(failures(machine, card));
    if (zeroStart(card).isKnown()) {
      fault.because("Its memory window starts at 0", card.windowStart());
    }
    return fault
        .remedy("In the firmware setup, turn on \"Above 4G Decoding\" and turn off CSM.")
        .remedy(
            "If that is not enough, let the kernel assign addresses with pci=realloc:",
            new RootCommands(machine).addKernelOption("pci=realloc"))
        .then("reboot")
        .found();
  }

  private static Fact<Long> zeroStart(AmdCard card) {
    return card.windowStart().filter(start -> start == 0);
  }

  private static Listing<String> failures(Machine machine, AmdCard card) {
    return machine.driver().log(card).filter(KernelMessages.Meaning.BAR_UNASSIGNED::isIn);
  }
}
