package dev.gpuward.gpu.amd;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Memo;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Adapter;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Platform;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** The AMD GPUs that the doctor is asked about, and those that a program would see. */
public final class AmdGpus {
  public static final String OVERRIDE = "HSA_OVERRIDE_GFX_VERSION";

  private final Host host;
  private final Inventory inventory;
  private final Supplier<Fact<Rocminfo>> rocminfo;
  private final Optional<String> selector;
  private final Memo<Listing<Gpu>> present = new Memo<>(this::findPresent);
  private final Memo<Listing<Visibility.Device>> offered = new Memo<>(this::findOffered);

  public AmdGpus(
      Host host,
      Inventory inventory,
      Supplier<Fact<Rocminfo>> rocminfo,
      Optional<String> selector) {
    this.host = host;
    this.inventory = inventory;
    this.rocminfo = rocminfo;
    this.selector = selector;
    if (selector.isPresent() && all().seen().isEmpty()) {
      present()
          .gap()
          .ifPresent(
              gap -> {
                throw new Failure(
                    "cannot tell whether --gpu " + selector.get() + " is there: " + gap.reason());
              });
      List<String> choices =
          present().seen().stream()
              .map(
                  gpu ->
                      gpu.pci()
                              .seen()
                              .map(String::valueOf)
                              .or(() -> gpu.gfx().seen().map(String::valueOf))
                              .orElse("?")
                          + " ("
                          + gpu.name().seen().orElse("no name")
                          + ")")
              .toList();
      throw new Failure(
          "--gpu "
              + selector.get()
              + " names no AMD GPU of that machine. "
              + (choices.isEmpty()
                  ? "None was found."
                  : "It has " + Text.and(choices) + "; cardN and a gfx target work too."));
    }
  }

  /** Whether the user named a GPU. */
  public boolean isChosen() {
    return selector.isPresent();
  }

  /** Every AMD GPU, whichever the user named. */
  public Listing<Gpu> present() {
    return present.get();
  }

  /** Every AMD GPU, or those that the user named. */
  public Listing<Gpu> all() {
    return present().filter(this::isMeant);
  }

  /** Likewise, of those that Linux drives. */
  public Listing<AmdCard> cards() {
    return inventory.cards().filter(this::isMeant);
  }

  public Listing<AmdCard> down() {
    return cards().filter(card -> !card.isUp());
  }

  /** A discrete card that another driver holds, as for a virtual machine. */
  public Fact<AmdCard> heldElsewhere() {
    return cards()
        .find(
            card ->
                !card.integrated().need()
                    && card.driver().is(name -> !name.equals("amdgpu"))
                    && !card.isUp());
  }

  /** What the runtime has to choose from, before any filter. */
  public Listing<Visibility.Device> offered() {
    return offered.get();
  }

  /** The GPUs that a program in that environment sees, in its order, whichever the user named. */
  public Listing<Gpu> inOrder(Environment environment) {
    return Visibility.apply(offered(), environment).map(Visibility.Device::gpu);
  }

  /** The GPUs that a program in that environment sees, each once, of those that the user named. */
  public Listing<Gpu> visible(Environment environment) {
    var seen = Collections.<Gpu>newSetFromMap(new IdentityHashMap<>());
    return inOrder(environment).filter(gpu -> isMeant(gpu) && seen.add(gpu));
  }

  /** The override, if it is set and valid. Windows' runtime does not dependably heed one. */
  public Fact<Gfx> override(Environment environment) {
    return host.os() == Os.WINDOWS
        ? Fact.absent("$" + OVERRIDE)
        : environment.variable(OVERRIDE).select(Gfx::parseOverride);
  }

  /** The target whose code the runtime will load. */
  public Fact<Gfx> effectiveGfx(Gpu gpu, Environment environment) {
    return override(environment).orIfAbsent(gpu::gfx);
  }

  public boolean isMeant(Gpu gpu) {
    return selector
        .map(typed -> typed.strip().toLowerCase(Locale.ROOT))
        .map(
            typed ->
                PciAddress.parse(typed)
                        .filter(address -> gpu.pci().seen().filter(address::equals).isPresent())
                        .isPresent()
                    || gpu.card().seen().filter(number -> typed.equals("card" + number)).isPresent()
                    || gpu.gfx().seen().filter(gfx -> gfx.is(typed)).isPresent())
        .orElse(true);
  }

  /** When WSL cannot ask Windows, the runtime may still tell of a GPU, though not of all. */
  private Listing<Gpu> findPresent() {
    Listing<Gpu> listed = inventory.amd();
    if (!listed.seen().isEmpty() || !Platform.possible(host).equals(EnumSet.of(Platform.WSL))) {
      return listed;
    }
    List<Gpu> told =
        rocminfo.get().seen().stream()
            .flatMap(report -> report.gpus().stream())
            .flatMap(
                agent ->
                    Gfx.parse(agent.target())
                        .<Gpu>map(gfx -> Adapter.toldBy("rocminfo", agent.name(), gfx))
                        .stream())
            .toList();
    return told.isEmpty()
        ? listed
        : new Listing<>(
            told, Optional.of(listed.gap().orElse(Gap.garbled(listed.source()))), "rocminfo");
  }

  private Listing<Visibility.Device> findOffered() {
    if (inventory.isUnderWindows()) {
      return present().map(gpu -> new Visibility.Device(gpu, Fact.absent(present().source())));
    }
    var cardOfNode = new HashMap<Integer, AmdCard>();
    inventory
        .cards()
        .seen()
        .forEach(card -> card.nodes().seen().forEach(node -> cardOfNode.put(node.index(), card)));
    Listing<KfdNode> nodes = inventory.kfd().gpuNodes();
    // The runtime skips a node whose render device is missing, as in a container given only some.
    Listing<KfdNode> reachable =
        nodes.filter(
            node -> node.renderNode().isAbsent() || host.stat(node.renderNode().need()).exists());
    return (reachable.seen().isEmpty() ? nodes : reachable)
        .map(
            node ->
                new Visibility.Device(requireNonNull(cardOfNode.get(node.index())), node.uuid()));
  }
}
