package dev.gpuward.doctor.server;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import java.util.List;

/** A card that has dropped off the bus leaves no trace, so only the site knows that it is gone. */
final class GpusMissing extends Rule {
  GpusMissing() {
    super(
        new RuleInfo("gpus-missing", RuleInfo.Area.GPU, "There are fewer GPUs than expected")
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .onlyWith(focus -> focus.expectations().gpus().isPresent())
            .holdsWhen(
                "Fewer GPUs are there and up than --expect-gpus says. A partitioned card counts once, and integrated graphics do not count, but for an MI300A, or a Strix Halo with no card beside it.")
            .mendedBy("Power the machine off fully; then check the cards' seating and power."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    int expected = machine.focus().expectations().gpus().orElseThrow();
    Listing<Gpu> present = machine.gpus().forCompute();
    Listing<Gpu> working = present.filter(gpu -> !(gpu instanceof AmdCard card) || card.isUp());
    if (working.seen().size() >= expected) {
      return CLEAR;
    }
    int count = working.require().size();
    Fault fault =
        Fault.error("Found " + Text.count(count, "working GPU") + " of " + expected + " expected")
            .because(
                present.seen().isEmpty()
                    ? "No GPU that counts is listed"
                    : "Listed: "
                        + Text.and(
                            present
                                .map(
                                    gpu ->
                                        gpu.pci()
                                            .map(String::valueOf)
                                            .ifKnown()
                                            .orElse(gpu.label()))
                                .seen()),
                present);
    for (Gpu gpu : present.seen()) {
      if (!working.seen().contains(gpu)) {
        fault.because(gpu.label() + " is not offered by the compute driver", gpu.partitions());
      }
    }
    return fault
        .remedy(
            "Power the machine off fully, since a reboot does not reset a card. If one is still missing, check its seating and power.")
        .then("start it again")
        .found();
  }
}
