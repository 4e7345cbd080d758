package dev.gpuward.gpu.amd;

import dev.gpuward.gpu.PciDevice;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import java.util.List;
import java.util.Optional;

/** What an operator of many cards asks of one: its firmware, its modes and its links. */
public final class Board {
  /** The firmware that is compared: the video BIOS, and that of power, security and compute. */
  public static final List<String> FIRMWARE = List.of("vbios", "smc", "sos", "mec");

  public static final List<String> PARTITIONS = List.of("compute", "memory");

  private final Host host;
  private final PciDevice device;
  private final Listing<KfdNode> nodes;

  Board(Host host, PciDevice device, Listing<KfdNode> nodes) {
    this.host = host;
    this.device = device;
    this.nodes = nodes;
  }

  /** Tells apart makers' boards for one chip, each of which has firmware of its own. */
  public Fact<String> variant() {
    Listing<String> ids =
        Listing.of(List.of("subsystem_vendor", "subsystem_device", "revision"), device.folder())
            .collect(device::text);
    return Fact.derive(
        ids.source(),
        () ->
            Fact.known(String.join(" ", ids.require()), ids.source())
                .filter(all -> !all.isEmpty()));
  }

  /** The driver gives 0 for firmware that it has not loaded. */
  public Fact<String> firmware(String part) {
    return device
        .text(part.equals("vbios") ? "vbios_version" : "fw_version/" + part + "_fw_version")
        .filter(version -> !version.isEmpty() && !version.equals("0x00000000"));
  }

  /** Such as SPX for "compute", or NPS1 for "memory". Only the MI300 and later have them. */
  public Fact<String> partitionMode(String kind) {
    return device
        .text("current_" + kind + "_partition")
        .parse(mode -> Optional.of(mode).filter(known -> !known.equals("UNKNOWN")));
  }

  public Fact<SlotLink> slotLink() {
    return SlotLink.read(host, device);
  }

  /** The id of its XGMI hive; absent if it is in none. */
  public Fact<Long> hive() {
    return nodes.findAny().flatMap(node -> node.property("hive_id")).filter(id -> id != 0);
  }

  /** Absent if the card keeps no such table. */
  public Fact<BadPages> badPages() {
    return device.text("ras/gpu_vram_bad_pages").parse(BadPages::parse);
  }
}
