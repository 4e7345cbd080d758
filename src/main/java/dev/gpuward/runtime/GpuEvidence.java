package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.gpu.amd.AmdGpus;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.knowledge.TargetFacts;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a machine shows of its GPUs before any runtime is loaded. It chooses a build, and never
 * stands in for the devices that the build then offers.
 *
 * @param stated the targets in the user's own list
 * @param drivers the version of the driver that each backend would use; absent if it has none
 * @param notes where the sources disagree
 */
public record GpuEvidence(
    Listing<DetectedGpu> adapters,
    List<DetectedGpu> stated,
    Map<Backend, Fact<Version>> drivers,
    List<String> notes) {

  private static final long SRAM_ECC = 0x04000000;
  private static final long SRAM_ECC_OF_OLD_KERNELS = 0x00080000;

  /** From files. Programs are asked only if those show no GPU, or may have missed one. */
  public static GpuEvidence of(Host host) {
    var machine = new Machine(host);
    Listing<Gpu> gpus = machine.gpus().all();
    Listing<DetectedGpu> adapters = gpus.map(gpu -> detected(gpu, machine));
    var notes = new ArrayList<String>();
    for (AmdCard card : machine.gpus().cards().seen()) {
      if (card.nodes().findAny().isAbsent()) {
        notes.add(
            card.label() + " is not offered by KFD, so ROCm will not see it: run `gpuward doctor`");
      }
    }
    var evidence =
        new GpuEvidence(
            host.os() == Os.LINUX ? adapters.plus(Labels.intel(host)) : adapters,
            List.of(),
            Map.of(
                Backend.ROCM,
                machine.amd().driverVersion(),
                Backend.CUDA,
                machine.nvidia().driverVersion(),
                Backend.VULKAN,
                vulkanDriver(machine, host)),
            notes);
    Optional<Gfx> override = machine.amd().override(machine.session()).ifKnown();
    for (DetectedGpu gpu : evidence.adapters.seen()) {
      if (override.isPresent() && gpu.suits(Backend.ROCM)) {
        evidence = evidence.overriding(gpu, GpuTarget.of(override.get()), "$" + AmdGpus.OVERRIDE);
      }
    }
    return gpus.seen().isEmpty() || gpus.whyIncomplete().isPresent()
        ? evidence.withLabels(host)
        : evidence;
  }

  /** A label is dropped only for an adapter at its own address, never by maker or name. */
  public GpuEvidence withLabels(Host host) {
    Listing<DetectedGpu> all =
        adapters.plus(
            Listing.of(Labels.fromLspci(host), "lspci")
                .filter(
                    label ->
                        adapters.seen().stream()
                            .noneMatch(
                                seen ->
                                    seen.pins().pci().isPresent()
                                        && seen.pins().pci().equals(label.pins().pci()))));
    return new GpuEvidence(
        all.seen().isEmpty() ? all.plus(Listing.of(Labels.fromVulkan(host), "")) : all,
        stated,
        drivers,
        notes);
  }

  /** Adds a target from the user's list, such as "gfx942". */
  public GpuEvidence withTarget(String typed) {
    GpuTarget target = device(typed);
    List<String> seen =
        adapters.collect(DetectedGpu::target).map(GpuTarget::processor).distinct().seen();
    var gpu =
        new DetectedGpu(
            "a GPU that you named",
            Optional.of(Vendor.AMD),
            StableGpuIds.NONE,
            List.of(),
            Fact.known(target, "your list"));
    return new GpuEvidence(
        adapters,
        plus(stated, gpu),
        drivers,
        seen.isEmpty() || seen.contains(target.processor())
            ? notes
            : plus(notes, "you named " + target + ", but this machine shows " + Text.and(seen)));
  }

  /** Replaces the target of the GPUs that a selector names, as in "pci:0000:03:00.0=gfx1030". */
  public GpuEvidence withOverride(String typed, Function<String, Fact<String>> variables) {
    int equals = typed.indexOf('=');
    if (equals < 0) {
      throw new Failure(typed + " is not an override, such as pci:0000:03:00.0=gfx1030");
    }
    List<DetectedGpu> amd = adapters.filter(gpu -> gpu.suits(Backend.ROCM)).seen();
    GpuEvidence changed = this;
    for (DetectedGpu gpu :
        new GpuSelector(typed.substring(0, equals))
            .withoutVisibilityFilters(variables)
            .requireAny(amd)) {
      changed = changed.overriding(gpu, device(typed.substring(equals + 1)), "your override");
    }
    return changed;
  }

  /** The adapters, and then the user's list. */
  public Listing<DetectedGpu> gpus() {
    return adapters.plus(Listing.of(stated, ""));
  }

  private GpuEvidence overriding(DetectedGpu gpu, GpuTarget target, String origin) {
    Optional<GpuTarget> own = gpu.target().ifKnown();
    boolean agrees =
        own.map(GpuTarget::processor).orElse(target.processor()).equals(target.processor());
    var features = new HashMap<String, Boolean>();
    if (agrees) {
      own.ifPresent(found -> features.putAll(found.features()));
    }
    features.putAll(target.features());
    DetectedGpu changed =
        gpu.withTarget(Fact.known(new GpuTarget(target.processor(), features), origin));
    return new GpuEvidence(
        adapters.map(other -> other.equals(gpu) ? changed : other),
        stated,
        drivers,
        agrees
            ? notes
            : plus(
                notes,
                origin
                    + " says "
                    + target
                    + " for "
                    + gpu
                    + ", but "
                    + gpu.target().source()
                    + " says "
                    + own.orElseThrow().processor()));
  }

  private static GpuTarget device(String typed) {
    return GpuTarget.parse(typed)
        .filter(target -> target.gfx().isPresent())
        .orElseThrow(
            () -> new Failure(typed + " is not a GPU's target, such as gfx942 or gfx90a:xnack+"));
  }

  private static DetectedGpu detected(Gpu gpu, Machine machine) {
    List<KfdNode> nodes = gpu instanceof AmdCard card ? card.nodes().seen() : List.of();
    Fact<GpuTarget> target =
        gpu.gfx()
            .parse(
                gfx ->
                    gfx.minor() < 16 && gfx.stepping() < 16
                        ? Optional.of(GpuTarget.of(gfx))
                        : Optional.empty());
    if (!nodes.isEmpty()) {
      target = target.map(plain -> withFeatures(plain, nodes.getFirst(), machine.session()));
    }
    return new DetectedGpu(
        gpu.name().ifKnown().orElse(gpu.vendor().name() + " GPU"),
        Optional.of(gpu.vendor()),
        new StableGpuIds(
            gpu.pci().ifKnown(), nodes.stream().findFirst().flatMap(node -> node.uuid().ifKnown())),
        gpu.names(),
        gpu.vendor() == Vendor.AMD ? target.expected("its gfx target is not known") : target);
  }

  /** Of the chips that have these features, only the discrete ones start with xnack off. */
  private static GpuTarget withFeatures(GpuTarget plain, KfdNode node, Environment environment) {
    if (plain.gfx().filter(gfx -> gfx.has(TargetFacts.Property.XNACK)).isEmpty()) {
      return plain;
    }
    Fact<String> xnack = environment.variable("HSA_XNACK");
    GpuTarget target =
        xnack.whyUnknown().isPresent()
            ? plain
            : plain.with("xnack", xnack.ifKnown().equals(Optional.of("1")));
    return Numbers.decimal(node.properties().getOrDefault("capability", ""))
        .map(bits -> target.with("sramecc", (bits & (SRAM_ECC | SRAM_ECC_OF_OLD_KERNELS)) != 0))
        .orElse(target);
  }

  /** Absent where Vulkan has only a software renderer, or nothing. */
  private static Fact<Version> vulkanDriver(Machine machine, Host host) {
    boolean isMissing =
        host.os() == Os.LINUX
            && machine
                .vulkan()
                .drivers()
                .find(driver -> !driver.isSoftware() && driver.file().exists())
                .isAbsent();
    return isMissing
        ? Fact.absent("Vulkan's manifests")
        : Fact.unknown(
            UnknownReason.unavailable("the version of the Vulkan driver is not read"),
            "Vulkan's manifests");
  }

  private static <T> List<T> plus(List<T> items, T more) {
    return Stream.concat(items.stream(), Stream.of(more)).toList();
  }
}
