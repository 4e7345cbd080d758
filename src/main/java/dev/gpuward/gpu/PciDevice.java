package dev.gpuward.gpu;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.UnknownReason;
import java.util.Optional;

/**
 * A device's folder in sysfs. Copies of sysfs often lack the id files or uevent, so either does.
 */
public final class PciDevice {
  public static final HostPath BUS = HostPath.of("/sys/bus/pci/devices");
  private static final int DISPLAY = 0x03;
  private static final int ACCELERATOR = 0x12;

  private final Host host;
  private final PciAddress address;
  private final HostPath folder;

  PciDevice(Host host, PciAddress address, HostPath folder) {
    this.host = host;
    this.address = address;
    this.folder = folder;
  }

  public PciAddress address() {
    return address;
  }

  public HostPath folder() {
    return folder;
  }

  /** The maker, if this is an AMD or NVIDIA GPU; absent for any other device. */
  Fact<Vendor> gpuVendor() {
    Fact<Vendor> maker = id("vendor", "PCI_ID", 0).select(Vendor::of);
    return Fact.derive(
        maker.source(),
        () -> {
          if (!maker.isKnown()) {
            return maker;
          }
          int kind = id("class", "PCI_CLASS", 0).require() >> 16;
          return kind == DISPLAY || kind == ACCELERATOR ? maker : Fact.absent(maker.source());
        });
  }

  public Fact<Integer> deviceId() {
    return id("device", "PCI_ID", 1);
  }

  /** Absent if no driver holds it. */
  public Fact<String> driver() {
    return host.linkName(folder.resolve("driver")).or(() -> uevent(host, folder, "DRIVER"));
  }

  /** Absent where the kernel has no run-time power management. */
  public Fact<Boolean> asleep() {
    return text("power/runtime_status").map(status -> status.startsWith("suspend"));
  }

  /** Whether the kernel is seen to have failed to suspend or resume it. */
  public boolean hasPowerError() {
    return text("power/runtime_status").ifKnown().filter("error"::equals).isPresent();
  }

  /** Whether a sensor can be read with no risk of waking the card. A capture cannot be woken. */
  public boolean isSafeToAsk() {
    Fact<Boolean> asleep = asleep();
    return asleep
        .ifKnown()
        .map(sleeping -> !sleeping)
        .orElseGet(
            () ->
                asleep
                    .whyUnknown()
                    .map(why -> why.kind() == UnknownReason.Kind.NOT_CAPTURED)
                    .orElse(true));
  }

  public Fact<String> text(String file) {
    return host.text(folder.resolve(file));
  }

  public Fact<Long> number(String file) {
    return host.number(folder.resolve(file));
  }

  public Fact<Integer> cardNumber() {
    return host.list(folder.resolve("drm"), "card*")
        .findAny()
        .parse(card -> Numbers.natural(card.name().substring("card".length())));
  }

  static Fact<String> uevent(Host host, HostPath folder, String key) {
    return host.text(folder.resolve("uevent"))
        .select(text -> Optional.ofNullable(Text.fields(text, '=').get(key)));
  }

  private Fact<Integer> id(String file, String key, int part) {
    return text(file)
        .parse(Numbers::hex)
        .or(
            () ->
                uevent(host, folder, key)
                    .parse(
                        ids ->
                            Text.split(ids, ':').stream()
                                .skip(part)
                                .findFirst()
                                .flatMap(Numbers::hex)))
        .map(Long::intValue)
        .expected();
  }
}
