package dev.gpuward.doctor.server;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.Board;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.List;

/** A scheduler takes the devices of like cards to be of one size. */
final class PartitionsDiffer extends Rule {
  PartitionsDiffer() {
    super(
        new RuleInfo(
                "partitions-differ", RuleInfo.Area.GPU, "Like cards are partitioned differently")
            .on(Platform.LINUX, Platform.CONTAINER)
            .needsGpuOf(Vendor.AMD)
            .with(RuleInfo.Trait.SUPPLEMENTARY)
            .holdsWhen(
                "Instinct cards with the same device id differ in current_compute_partition or current_memory_partition.")
            .mendedBy("Set one mode on all of them, unless the mix is meant."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    return each(
        Peers.of(machine).filter(cards -> cards.getFirst().gfx().require().isInstinct()),
        cards -> {
          Fault fault = Fault.warning("Like cards are partitioned differently");
          Listing<String> differing =
              Listing.of(Board.PARTITIONS, "")
                  .filter(
                      kind ->
                          Peers.cite(
                              fault,
                              "The " + kind + " mode",
                              cards,
                              card -> card.board().partitionMode(kind)));
          return differing.isEmpty()
              ? CLEAR
              : fault
                  .remedy(
                      "Unless the mix is meant, stop all GPU work and set one mode on every card. This lists the options that do it:",
                      "amd-smi set --help")
                  .found();
        });
  }
}
