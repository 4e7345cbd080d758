package dev.gpuward.gpu.amd;

import dev.gpuward.base.Numbers;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.PciDevice;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The PCIe link between a card and its slot, in lanes. A card may hold a switch of its own, behind
 * which the GPU's link is only an inner hop. Like the driver, this skips AMD's bridges to get out.
 *
 * @param possible what both the card and the slot can do
 */
public record SlotLink(long width, long possible) {
  /** A sleeping card is left alone, and an idle one may have given up lanes. */
  public static final UnknownReason RESTING =
      UnknownReason.unavailable("the PCIe link of a card at rest");

  private static final long ATI = 0x1002;
  private static final long BUSY_PERCENT = 50;
  private static final Set<Long> WIDTHS = Set.of(1L, 2L, 4L, 8L, 12L, 16L, 32L);
  private static final Pattern LEVEL = Pattern.compile(", *x(\\d{1,2})\\b");

  public boolean isNarrow() {
    return width < possible;
  }

  @Override
  public String toString() {
    return "x" + width + " of x" + possible;
  }

  /** Absent where no slot shows, as for a virtual function or a device on the root bus. */
  static Fact<SlotLink> read(Host host, PciDevice device) {
    return Fact.derive(
        device.folder(),
        () -> {
          HostPath end = host.realPath(device.folder()).require();
          while (isDevice(end.parent())
              && host.text(end.parent().resolve("vendor")).parse(Numbers::hex).require() == ATI) {
            end = end.parent();
          }
          return isDevice(end.parent()) ? measure(host, device, end) : Fact.absent(end);
        });
  }

  private static Fact<SlotLink> measure(Host host, PciDevice device, HostPath end)
      throws Undecided {
    // Reading a width wakes the bridge above it.
    if (!device.isSafeToAsk()) {
      throw new Undecided(RESTING);
    }
    Fact<Long> now = host.number(end.resolve("current_link_width"));
    Fact<Long> card = host.number(end.resolve("max_link_width")).filter(WIDTHS::contains);
    Fact<Long> slot = host.number(end.parent().resolve("max_link_width")).filter(WIDTHS::contains);
    if (!now.exists() || !card.exists() || !slot.exists()) {
      return Fact.absent(now.source());
    }
    if (now.require() == 0) {
      // A virtual function has no link of its own, and reports no speed either.
      if (host.text(end.resolve("current_link_speed")).ifKnown().orElse("").startsWith("Unknown")) {
        return Fact.absent(now.source());
      }
      throw new Undecided(
          UnknownReason.unavailable("the PCIe link of " + device.address() + " has no lanes"));
    }
    // A device that no longer answers reads as all ones.
    if (!WIDTHS.contains(now.require())) {
      throw new Undecided(UnknownReason.garbled(now.source()));
    }
    var link = new SlotLink(now.require(), Math.min(card.require(), slot.require()));
    if (link.isNarrow()
        && isIdleLevel(device, link.width)
        && !device.number("gpu_busy_percent").is(busy -> busy >= BUSY_PERCENT)) {
      throw new Undecided(RESTING);
    }
    return Fact.known(link, now.source());
  }

  /** Whether power management has a level of that width, below its widest. */
  private static boolean isIdleLevel(PciDevice device, long width) throws Undecided {
    List<Long> levels =
        LEVEL
            .matcher(device.text("pp_dpm_pcie").optional().orElse(""))
            .results()
            .map(level -> Long.valueOf(level.group(1)))
            .toList();
    return levels.contains(width) && Collections.max(levels) > width;
  }

  private static boolean isDevice(HostPath folder) {
    return PciAddress.parse(folder.name()).isPresent();
  }
}
