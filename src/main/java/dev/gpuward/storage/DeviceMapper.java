package dev.gpuward.storage;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import dev.gpuward.host.Undecided;
import dev.gpuward.os.Child;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Tells device-mapper's layers apart: LVM, dm-crypt, multipath and the rest. */
final class DeviceMapper {
  private static final Pattern RAID_LEG = Pattern.compile(".*_r(image|meta)_\\d+");
  private static final Pattern INTEGRITY = Pattern.compile(".*_(imeta|iorig)");
  private static final Pattern MIRROR_LEG = Pattern.compile(".*_mimage_\\d+");

  /** By the end of the uuid. */
  private static final Map<String, String> UNNAMED_BY_AMD =
      Map.of(
          "tpool",
          "thin",
          "pool",
          "thin",
          "tdata",
          "thin",
          "cow",
          "snapshot",
          "real",
          "snapshot",
          "cdata",
          "cached",
          "cvol",
          "cached");

  private final Host host;
  private final Memo<Fact<Map<String, List<String>>>> raidLevels = new Memo<>(this::readRaidLevels);

  DeviceMapper(Host host) {
    this.host = host;
  }

  Layer layer(HostPath folder, Listing<HostPath> members, List<Layer> below) {
    String name = folder.name();
    Fact<String> label = host.text(folder.resolve("dm/name")).expected();
    String detail = label.ifKnown().orElse("");
    Fact<String> uuid = host.text(folder.resolve("dm/uuid")).expected();
    Listing<String> parts =
        members
            .filter(member -> member.name().startsWith("dm-"))
            .collect(member -> host.text(member.resolve("dm/name")).expected());
    String id = uuid.ifKnown().orElse("");
    try {
      if (uuid.require().startsWith("LVM-")) {
        return Layer.of(name, "lvm", detail, logicalVolume(name, id, label, parts), below);
      }
    } catch (Undecided e) {
      return Layer.of(
          name,
          uuid.isKnown() ? "lvm" : "?",
          detail,
          FastpathSupport.unverified(e.why().reason()),
          below);
    }
    if (id.startsWith("CRYPT-")) {
      return Layer.of(
          name,
          "crypt",
          detail,
          FastpathSupport.no(name + " is dm-crypt, so the CPU must handle the data"),
          below);
    }
    return id.startsWith("mpath-")
        ? Layer.of(name, "mpath", detail, FastpathSupport.no(name + " is dm-multipath"), below)
        : Layer.of(
            name,
            "dm",
            detail,
            FastpathSupport.no(name + " is a mapper device that is not LVM's"),
            below);
  }

  /** LVM reserves the endings of its hidden volumes' names, so here they can be trusted. */
  private FastpathSupport logicalVolume(
      String name, String uuid, Fact<String> label, Listing<String> parts) throws Undecided {
    String role = uuid.substring(uuid.lastIndexOf('-') + 1);
    if (role.equals("vpool")) {
      return FastpathSupport.no(name + " is VDO, so the CPU must handle the data");
    }
    if (parts.any(part -> INTEGRITY.matcher(part).matches())) {
      return FastpathSupport.no(name + " has dm-integrity, so the CPU must checksum the data");
    }
    if (parts.any(part -> RAID_LEG.matcher(part).matches())) {
      return raid(name, label.require());
    }
    String kind =
        parts.any(part -> MIRROR_LEG.matcher(part).matches())
            ? "old-style mirror"
            : UNNAMED_BY_AMD.getOrDefault(role, "");
    return kind.isEmpty()
        ? FastpathSupport.FINE
        : FastpathSupport.remark("AMD's documents do not name " + kind + " volumes");
  }

  private FastpathSupport raid(String name, String label) throws Undecided {
    return raidLevels.get().require().getOrDefault(label, List.of()).stream()
        .map(level -> Raid.judge(name, level))
        .reduce(FastpathSupport::and)
        .orElse(FastpathSupport.unverified("dmsetup gives no RAID level for " + name));
  }

  /** Each segment has a line: "NAME: START LENGTH raid LEVEL ...". */
  private static Map<String, List<String>> levelsIn(Child.Output table) {
    var levels = new HashMap<String, List<String>>();
    for (String line : Text.split(table.stdout(), '\n')) {
      List<String> words = Text.words(line);
      if (words.size() > 4 && words.get(3).equals("raid")) {
        String label = words.getFirst().substring(0, words.getFirst().length() - 1);
        levels.computeIfAbsent(label, _ -> new ArrayList<>()).add(words.get(4));
      }
    }
    return levels;
  }

  /** Only RAID is asked for, so no key of dm-crypt is ever read. */
  private Fact<Map<String, List<String>>> readRaidLevels() {
    return Programs.find(host, "dmsetup", "/usr/sbin", "/sbin")
        .expected("its RAID level needs dmsetup: install it, and run this as root")
        .flatMap(program -> host.run(program, "table", "--target", "raid"))
        .filter(output -> output.exit() == 0)
        .expected("only root can read its RAID level: run this with sudo")
        .map(DeviceMapper::levelsIn);
  }
}
