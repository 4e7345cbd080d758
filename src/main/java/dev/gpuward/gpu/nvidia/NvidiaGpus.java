package dev.gpuward.gpu.nvidia;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.gpu.DeviceNodes;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.VendorGpus;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Platform;
import dev.gpuward.system.Session;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A machine's NVIDIA GPUs, and those that CUDA would show a program. */
public final class NvidiaGpus implements VendorGpus {
  public static final String VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES";
  private static final HostPath CONTROL = HostPath.of("/dev/nvidiactl");
  private static final Pattern UUIDS =
      Pattern.compile("\\s*GPU-[-\\p{XDigit}]+(\\s*,\\s*GPU-[-\\p{XDigit}]+)*\\s*");

  private final Host host;
  private final Inventory inventory;
  private final Session session;
  private final Predicate<Gpu> isMeant;

  /** {@code choice} tells the GPUs that the user named, if they named any. */
  public NvidiaGpus(
      Host host, Inventory inventory, Session session, Optional<Predicate<Gpu>> choice) {
    this.host = host;
    this.inventory = inventory;
    this.session = session;
    this.isMeant = choice.orElse(_ -> true);
  }

  @Override
  public Vendor vendor() {
    return Vendor.NVIDIA;
  }

  @Override
  public String runtimeName() {
    return "CUDA";
  }

  @Override
  public Listing<Gpu> present() {
    return inventory.nvidia();
  }

  @Override
  public Listing<Gpu> all() {
    return present().filter(isMeant::test);
  }

  @Override
  public Listing<Gpu> visible(Environment environment) {
    Listing<Gpu> offered = offered();
    if (offered.seen().isEmpty()) {
      return offered;
    }
    Fact<String> mask = environment.variable(VISIBLE_DEVICES);
    return (mask.isAbsent() ? offered : mask.expand(text -> leftBy(text, offered)))
        .filter(isMeant::test);
  }

  /**
   * A container's /sys shows all of the host's cards, and its driver only those that it was given.
   */
  private Listing<Gpu> offered() {
    if (!Platform.possible(host).equals(EnumSet.of(Platform.CONTAINER))) {
      return present();
    }
    Listing<Gpu> answering = present().filter(NvidiaGpus::isKnownToDriver);
    return answering.seen().isEmpty() ? present() : answering;
  }

  private static Listing<Gpu> leftBy(String mask, Listing<Gpu> offered) {
    String cannotMatch = VISIBLE_DEVICES + "=" + mask + " cannot be matched to cards";
    if (UUIDS.matcher(mask).matches()) {
      return Listing.of(Text.split(mask, ','), "$" + VISIBLE_DEVICES)
          .collect(
              start ->
                  offered
                      .find(
                          gpu ->
                              gpu instanceof NvidiaCard card
                                  && card.uuid().is(uuid -> uuid.startsWith(start.strip())))
                      .expected(cannotMatch));
    }
    // CUDA counts the fastest card first, which is PCI order only among cards of one model.
    boolean isOneModel =
        offered.seen().stream().map(gpu -> gpu.name().ifKnown()).distinct().count() == 1;
    if (mask.contains("GPU-")
        || mask.contains("MIG-")
        || (!isOneModel && mask.matches("\\s*\\d.*"))) {
      return Listing.unknown(UnknownReason.unavailable(cannotMatch), "$" + VISIBLE_DEVICES);
    }
    List<Gpu> chosen =
        Text.split(mask, ',').stream()
            .map(
                token ->
                    Numbers.natural(token.strip()).filter(index -> index < offered.seen().size()))
            .takeWhile(Optional::isPresent)
            .distinct()
            .map(index -> offered.seen().get(index.orElseThrow()))
            .toList();
    return new Listing<>(chosen, offered.whyIncomplete(), offered.source());
  }

  /** Windows numbers the driver otherwise than NVIDIA does, so there the version is unknown. */
  @Override
  public Fact<Version> driverVersion() {
    HostPath file = HostPath.of("/sys/module/nvidia/version");
    Fact<String> version = inventory.isUnderWindows() ? Fact.absent(file) : host.text(file);
    return version.parse(Version::parse).expected("the driver's version is not known");
  }

  @Override
  public boolean isDriverSeenUp() {
    return all().find(NvidiaGpus::isKnownToDriver).isKnown();
  }

  /** Only NVIDIA's driver gives a card's memory, so that figure shows that the driver answers. */
  private static boolean isKnownToDriver(Gpu gpu) {
    return gpu.readings().vram().total().isKnown();
  }

  @Override
  public DeviceNodes deviceNodes() {
    Supplier<Listing<HostPath>> ofCards =
        () ->
            host.list(CONTROL.parent(), "nvidia*")
                .filter(node -> node.name().matches("nvidia\\d+"));
    // Which of them are withheld from a job is not read, so only the control device can be vetoed.
    return new DeviceNodes(host, session, CONTROL, ofCards, () -> Listing.of(List.of(), CONTROL));
  }

  @Override
  public String containerOptions() {
    return "--gpus all";
  }

  @Override
  public boolean runs(Listing<String> targets, Gpu gpu, Environment environment) throws Undecided {
    throw new Undecided("gpuward does not read which NVIDIA architectures software is built for");
  }

  @Override
  public boolean areOpenTo(Environment environment) throws Undecided {
    return inventory.isUnderWindows() || deviceNodes().areOpenTo(environment);
  }

  @Override
  public Fact<String> toolFindsNone() {
    Listing<Long> answers = all().collect(gpu -> gpu.readings().vram().total());
    return Fact.derive(
        "nvidia-smi",
        () ->
            answers.isEmpty()
                ? Fact.known("nvidia-smi lists no GPU", "nvidia-smi")
                : Fact.absent("nvidia-smi"));
  }
}
