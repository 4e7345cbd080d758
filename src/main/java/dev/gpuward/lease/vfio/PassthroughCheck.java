package dev.gpuward.lease.vfio;

import dev.gpuward.base.Numbers;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.PciDevice;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.knowledge.TargetFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What stands between a card and a virtual machine. It only reads.
 *
 * @param group the devices of its IOMMU group; absent if there is no IOMMU
 */
public record PassthroughCheck(
    Host host, PciDevice card, Vendor vendor, Fact<Gfx> gfx, Fact<List<Member>> group) {

  private static final int BRIDGE = 0x06;

  /** A device of the group. */
  public record Member(PciAddress address, Fact<String> driver, Fact<Boolean> isBridge) {}

  /** Every AMD and NVIDIA card, whatever driver has it. */
  public static Listing<PassthroughCheck> all(Host host) {
    var inventory = new Inventory(host);
    return inventory
        .cards()
        .map(card -> of(host, card.device(), Vendor.AMD, card.gfx()))
        .plus(
            inventory
                .devicesOf(Vendor.NVIDIA)
                .map(device -> of(host, device, Vendor.NVIDIA, Fact.absent(device.folder()))));
  }

  private static PassthroughCheck of(Host host, PciDevice card, Vendor vendor, Fact<Gfx> gfx) {
    HostPath folder = card.folder().resolve("iommu_group/devices");
    Listing<Member> members =
        host.list(folder, "*")
            .collect(entry -> Fact.of(PciAddress.parse(entry.name()), entry))
            .map(address -> member(host, address));
    return new PassthroughCheck(
        host,
        card,
        vendor,
        gfx,
        Fact.derive(
            folder, () -> Fact.known(members.require(), folder).filter(all -> !all.isEmpty())));
  }

  private static Member member(Host host, PciAddress address) {
    HostPath folder = PciDevice.BUS.resolve(address.toString());
    return new Member(
        address,
        host.linkName(folder.resolve("driver")),
        host.text(folder.resolve("class"))
            .parse(Numbers::hex)
            .expected()
            .map(kind -> kind >> 16 == BRIDGE));
  }

  public PciAddress address() {
    return card.address();
  }

  public String label() {
    return card.cardNumber().ifKnown().map(number -> "card" + number).orElse(address().toString());
  }

  /** The card and its audio and USB, which all move together, whichever groups they are in. */
  public Listing<Member> functions() {
    String slot = address().toString().replaceFirst(".$", "*");
    return host.list(PciDevice.BUS, slot)
        .collect(entry -> Fact.of(PciAddress.parse(entry.name()), entry))
        .map(address -> member(host, address));
  }

  /**
   * Those of the functions that are not known to be on their drivers. One may have left the bus.
   */
  List<PciAddress> away(Map<PciAddress, String> drivers) {
    return drivers.keySet().stream()
        .filter(
            function ->
                !member(host, function)
                    .driver()
                    .ifKnown()
                    .equals(Optional.ofNullable(drivers.get(function))))
        .toList();
  }

  public Fact<Boolean> isBootVga() {
    return card.number("boot_vga").map(flag -> flag == 1);
  }

  public Fact<String> resetMethod() {
    return card.text("reset_method");
  }

  /** By its connectors or, where its driver shows none, by having shown the boot screen. */
  public Fact<Boolean> drivesDisplay() {
    Listing<HostPath> connectors = host.glob(card.folder(), "drm/card*/card*-*/enabled");
    return Fact.derive(
        card.folder(),
        () ->
            Fact.known(
                connectors.isEmpty()
                    ? isBootVga().is(boot -> boot)
                    : connectors.any(file -> host.text(file).is("enabled"::equals)),
                card.folder()));
  }

  /** Why it must not be lent. What could not be checked counts. */
  public List<String> obstacles(boolean mayTakeDisplay) {
    var obstacles = new ArrayList<String>();
    if (!group.isKnown()) {
      obstacles.add(
          group
              .whyUnknown()
              .map(UnknownReason::reason)
              .orElse(
                  "there is no IOMMU. Turn it on in the firmware, and on Intel with intel_iommu=on"));
    }
    functions()
        .collect(Member::driver)
        .whyIncomplete()
        .ifPresent(
            why -> obstacles.add("its functions and their drivers are not known: " + why.reason()));
    for (Member member : group.ifKnown().orElse(List.of())) {
      if (!member.address().firstFunction().equals(address().firstFunction())
          && !member.isBridge().ifKnown().orElse(false)) {
        obstacles.add(
            member.address()
                + member.driver().ifKnown().map(driver -> " (" + driver + ")").orElse("")
                + " is in its IOMMU group, and would have to go too");
      }
    }
    if (!mayTakeDisplay && drivesDisplay().ifKnown().orElse(true)) {
      obstacles.add(
          "it "
              + (drivesDisplay().isKnown() ? "drives" : "may drive")
              + " a display. --force lends it anyway");
    }
    return obstacles;
  }

  /** A warning for a generation of cards that is known not to reset after a virtual machine. */
  public Optional<String> resetWarning() {
    Optional<Gfx> target = gfx.ifKnown();
    if (target.isPresent()
        && target.get().has(TargetFacts.Property.NEEDS_VENDOR_RESET)
        && !resetMethod().ifKnown().equals(Optional.of("device_specific"))) {
      return Optional.of("this generation often cannot be reset without the vendor-reset module");
    }
    if (target.isPresent() && target.get().has(TargetFacts.Property.MAY_NOT_RESET)) {
      return Optional.of(
          "some cards of this generation stay dead after a virtual machine stops, until a reboot");
    }
    return Optional.empty();
  }

  public Listing<DeviceUsers.Opener> openers(Host proc) {
    return DeviceUsers.of(this, proc);
  }
}
