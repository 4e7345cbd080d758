package dev.gpuward.knowledge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Numbers;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The table floors: the first kernel, driver or ROCm that does something. */
public final class Floors {
  private static final Set<Floor.Name> BY_TARGET =
      EnumSet.of(Floor.Name.KERNEL_DRIVER, Floor.Name.KERNEL_MEMORY, Floor.Name.KERNEL_FIXES);

  private record ForTargets(Floor.Name name, TargetPatterns targets, Floor floor) {}

  private final List<ForTargets> byTarget = new ArrayList<>();
  private final Map<Integer, Floor> byCuda = new HashMap<>();
  private final Map<Floor.Name, Floor> single = new EnumMap<>(Floor.Name.class);

  Floors(DataTable table) {
    for (DataTable.Row row : table.rows("floor", "for", "first", "earlier")) {
      Floor.Name name = row.choice("floor", Floor.Name.values());
      var _ = row.text("first");
      var floor =
          new Floor(
              row.list("first", Floor.First::parse, "a release such as 7.2 or 6.17.0-19"),
              row.text("earlier"));
      if (BY_TARGET.contains(name)) {
        var _ = row.text("for");
        byTarget.add(new ForTargets(name, TargetPatterns.in(row, "for"), floor));
      } else if (name == Floor.Name.NVIDIA_DRIVER) {
        byCuda.put(
            row.parse("for", Numbers::natural, "a major version of CUDA, such as 12"), floor);
      } else if (single.put(name, floor) != null) {
        throw row.invalid("an earlier row already gives " + DataTable.word(name));
      }
    }
    for (Floor.Name name : Floor.Name.values()) {
      if (!BY_TARGET.contains(name)
          && name != Floor.Name.NVIDIA_DRIVER
          && !single.containsKey(name)) {
        throw table.lacks(DataTable.word(name));
      }
    }
  }

  Floor named(Floor.Name name) {
    return requireNonNull(single.get(name), "this floor depends on the GPU");
  }

  /** The first row that names the target counts. */
  Optional<Floor> forTarget(Floor.Name name, Gfx gfx) {
    return byTarget.stream()
        .filter(row -> row.name() == name && row.targets().include(gfx))
        .map(ForTargets::floor)
        .findFirst();
  }

  /** The first NVIDIA driver for Linux that runs a major release of CUDA. */
  public Optional<Floor> nvidiaDriver(int cuda) {
    return Optional.ofNullable(byCuda.get(cuda));
  }

  /** For example "6.0 for gfx110* and 6.12 for gfx120*". */
  public String describe(Floor.Name name) {
    return byTarget.stream()
        .filter(row -> row.name() == name)
        .map(row -> row.floor() + " for " + row.targets())
        .collect(joining("; "));
  }
}
