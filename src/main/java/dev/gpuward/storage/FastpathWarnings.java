package dev.gpuward.storage;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Programs;
import dev.gpuward.knowledge.GpuModels;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.knowledge.KnownBad;
import dev.gpuward.system.Kernel;
import java.util.ArrayList;
import java.util.List;

/** What can keep the fastpath off, or make it unsafe, although the four checks pass. */
final class FastpathWarnings {

  private static final String VIRTUAL_NAME = "(?i).*\\bVF";

  private final Host host;
  private final Inventory gpus;

  FastpathWarnings(Host host, Inventory gpus) {
    this.host = host;
    this.gpus = gpus;
  }

  /**
   * The PCI addresses of the GPUs that are virtual functions. amd-smi is slow, so it is asked only
   * if the files show none.
   */
  List<String> virtualFunctions() {
    List<String> found =
        gpus.cards()
            .filter(
                card ->
                    // A guest cannot see the physical function, but a virtual one has an id of its
                    // own.
                    card.model()
                            .ifKnown()
                            .filter(model -> model.is(GpuModels.Trait.VIRTUAL))
                            .isPresent()
                        || host.linkName(card.device().folder().resolve("physfn")).isKnown()
                        || card.name().is(name -> name.matches(VIRTUAL_NAME)))
            .map(card -> card.address().toString())
            .seen();
    return !found.isEmpty() || gpus.cards().findAny().isAbsent()
        ? found
        : Programs.find(host, "amd-smi", "/opt/rocm/bin")
            .flatMap(program -> host.run(program, "static", "--asic", "--bus", "--json"))
            .map(output -> virtualIn(output.stdout()))
            .ifKnown()
            .orElse(found);
  }

  private static List<String> virtualIn(String printed) {
    try {
      JsonValue json = JsonValue.parse("amd-smi", Bytes.of(printed));
      return (json.isList() ? json.items() : json.items("gpu_data"))
          .stream()
              .filter(
                  gpu -> gpu.get("asic").get("market_name").text().strip().matches(VIRTUAL_NAME))
              .map(gpu -> gpu.get("bus").get("bdf").text())
              .toList();
    } catch (Failure _) {
      return List.of(); // The files have had their say, and this could only add a warning.
    }
  }

  List<String> warnings(List<String> virtualFunctions) {
    var warnings = new ArrayList<String>();
    virtualFunctions.forEach(
        address ->
            warnings.add(
                "the GPU at " + address + " is a virtual function, on which the fastpath is off"));
    for (AmdCard card : gpus.cards().seen()) {
      if (card.integrated().ifKnown().orElse(false)) {
        warnings.add(
            "the GPU at " + card.address() + " is integrated, so the fastpath is off on it");
      } else if (hasSmallBar(card)) {
        warnings.add(
            "the GPU at "
                + card.address()
                + " has no large BAR, so the fastpath is off on it; turn on Resizable BAR in the firmware");
      }
    }
    if (gpus.kfd().gpuNodes().find(KernelSupport::hasAis).isKnown()) {
      gpus.kfd()
          .gpuNodes()
          .filter(node -> !KernelSupport.hasAis(node))
          .map(KfdNode::location)
          .distinct()
          .seen()
          .forEach(
              address -> warnings.add("AIS is up on other GPUs, but not on the one at " + address));
    }
    if (says(host.text(HostPath.of("/sys/module/amdgpu/parameters/ais_disabled")), "1|Y")) {
      warnings.add("amdgpu was loaded with ais_disabled=1, which turns the fastpath off");
    }
    for (KnownBad bad : Knowledge.current().knownBad(KnownBad.Check.STORAGE)) {
      if (new Kernel(host).release().filter(bad.kernel()::include).isKnown()) {
        warnings.add(bad.title());
      }
    }
    if (says(host.variable("HIPFILE_FORCE_COMPAT_MODE"), "(?i)true")) {
      warnings.add("HIPFILE_FORCE_COMPAT_MODE=true turns the fastpath off");
    }
    if (says(host.variable("HIPFILE_UNSUPPORTED_FILE_SYSTEMS"), "(?i)true")) {
      warnings.add(
          "HIPFILE_UNSUPPORTED_FILE_SYSTEMS=true makes hipFile try file systems that are refused here");
    }
    return warnings;
  }

  private static boolean hasSmallBar(AmdCard card) {
    return card.device()
        .number("mem_info_vis_vram_total")
        .filter(visible -> visible < card.device().number("mem_info_vram_total").require())
        .isKnown();
  }

  private static boolean says(Fact<String> fact, String regex) {
    return fact.filter(text -> text.matches(regex)).isKnown();
  }
}
