package dev.gpuward.doctor.windows;

import dev.gpuward.doctor.Fault;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.WindowsAdapter;
import dev.gpuward.gpu.amd.Rocminfo;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Installs;
import dev.gpuward.machine.Machine;
import java.util.List;
import java.util.Optional;

/** Tests and steps that the rules for WSL and Windows share. */
final class WindowsChecks {

  private WindowsChecks() {}

  /** A runtime that lists a GPU has all that it needs, whatever the files suggest. */
  static boolean runtimeWorks(Machine machine) {
    return machine.rocminfo().ifKnown().filter(Rocminfo::listsGpu).isPresent();
  }

  static boolean inContainer(Machine machine) {
    return machine.containerMark().isKnown();
  }

  static Fault.Step updateWsl() {
    return new Fault.Step(
        "On Windows, update and restart WSL:", List.of("wsl --update", "wsl --shutdown"));
  }

  /**
   * An AMD adapter that has no working driver. An integrated one beside a card is often off on
   * purpose.
   */
  static Optional<Fault> adapterFault(Machine machine) throws Undecided {
    Listing<WindowsAdapter> amd =
        machine
            .gpus()
            .adapters()
            .filter(adapter -> adapter.vendor() == Vendor.AMD && machine.amd().isMeant(adapter));
    Listing<WindowsAdapter> discrete =
        amd.filter(adapter -> !adapter.integrated().ifKnown().orElse(false));
    Optional<WindowsAdapter> faulty =
        (discrete.seen().isEmpty() ? amd : discrete)
            .find(adapter -> isBasic(adapter) || adapter.errorCode().is(code -> code != 0))
            .optional();
    if (faulty.isEmpty()) {
      return Optional.empty();
    }
    WindowsAdapter adapter = faulty.get();
    String state =
        isBasic(adapter)
            ? "The AMD GPU runs as Microsoft Basic Display Adapter"
            : adapter.label()
                + " has error code "
                + adapter.errorCode().require()
                + " in Device Manager";
    return Optional.of(
        Fault.error("Windows has no working driver for the GPU")
            .because(state, adapter.name())
            .remedy(
                "On Windows, install the current Adrenalin driver from "
                    + Installs.line("adrenalin")));
  }

  private static boolean isBasic(WindowsAdapter adapter) throws Undecided {
    return adapter.name().is(name -> name.contains("Microsoft Basic Display"));
  }
}
