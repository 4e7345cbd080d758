package dev.gpuward.fleet;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.TomlSection;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.machine.ServerExpectations;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a site takes a fit node to be.
 *
 * @param unfit the ids of the entries whose errors and warnings make a node unfit
 * @param tolerated the ids that the site took out
 */
public record FleetPolicy(
    ServerExpectations expectations, Set<String> unfit, Set<String> tolerated) {
  /** Faults of hardware and of the driver, which no user of the node can get around. */
  private static final List<String> UNFIT =
      List.of(
          "gpu-unsupported",
          "gpu-other-driver",
          "nomodeset",
          "secure-boot-unsigned",
          "dkms-not-built",
          "amdgpu-blacklisted",
          "amdgpu-not-loaded",
          "firmware-missing",
          "bar-unassigned",
          "pcie-atomics",
          "kernel-too-old",
          "gpu-init-failed",
          "firmware-known-bad",
          "ras-errors",
          "gpu-hang",
          "gpus-missing",
          "bad-pages",
          "xgmi-hive-incomplete",
          "pcie-link-narrow");

  public static final FleetPolicy USUAL =
      new FleetPolicy(ServerExpectations.NONE, Set.copyOf(UNFIT), Set.of());

  public FleetPolicy {
    unfit = Set.copyOf(unfit);
    tolerated = Set.copyOf(tolerated);
  }

  /** From a config's [fleet] table. Each mistake in it is a {@link Failure} with its line. */
  public static FleetPolicy read(TomlSection table) {
    table.allowOnly(List.of("expect_gpus", "since", "unfit", "tolerate"));
    return USUAL
        .demanding(
            table.scalar("expect_gpus").map(text -> gpuCount(table.place("expect_gpus"), text)),
            table.scalar("since").map(text -> Durations.parse(table.place("since"), text)))
        .changing(
            ids(table.place("unfit"), table.scalars("unfit")),
            ids(table.place("tolerate"), table.scalars("tolerate")));
  }

  /** What is given replaces what was demanded before. */
  public FleetPolicy demanding(Optional<Integer> gpus, Optional<Long> sinceMillis) {
    return new FleetPolicy(
        new ServerExpectations(
            gpus.or(expectations::gpus), sinceMillis.or(expectations::sinceMillis), false),
        unfit,
        tolerated);
  }

  public FleetPolicy changing(Set<String> added, Set<String> removed) {
    var changed = new HashSet<>(unfit);
    changed.addAll(added);
    for (String id : removed) {
      if (added.contains(id)) {
        throw new Failure(id + " cannot be both unfit and tolerated");
      }
      changed.remove(id);
    }
    if (changed.isEmpty()) {
      throw new Failure("every check is tolerated, which leaves nothing to judge a node by");
    }
    var downgraded = new HashSet<>(tolerated);
    downgraded.addAll(removed);
    downgraded.removeAll(added);
    return new FleetPolicy(expectations, changed, downgraded);
  }

  /** An error calls the text by {@code name}. */
  public static int gpuCount(String name, String text) {
    return Numbers.natural(text)
        .orElseThrow(() -> new Failure(name + " needs a number of GPUs, such as 8, not " + text));
  }

  /** The rule ids that were typed. An error calls the list by {@code name}. */
  public static Set<String> ids(String name, List<String> typed) {
    var ids = new HashSet<String>();
    for (String id : typed) {
      try {
        Catalog.named(id).forEach(entry -> ids.add(entry.id()));
      } catch (Failure e) {
        throw new Failure(name + ": " + e.getMessage(), e);
      }
    }
    return ids;
  }
}
