package dev.gpuward.doctor.server;

import dev.gpuward.doctor.Rule;
import java.util.List;

/** The rules of this package, in rank order. */
public final class ServerRules {
  private ServerRules() {}

  public static List<Rule> all() {
    return List.of(
        new GpusMissing(),
        new PagesNotRetired(),
        new HiveIncomplete(),
        new LinkNarrow(),
        new FirmwareDiffers(),
        new PartitionsDiffer());
  }
}
