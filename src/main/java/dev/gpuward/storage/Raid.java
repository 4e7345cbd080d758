package dev.gpuward.storage;

import java.util.Set;

/** RAID levels, as md and LVM name them. */
final class Raid {
  private static final Set<String> PASS_THROUGH =
      Set.of("linear", "raid0", "raid1", "raid10", "raid10_near", "raid10_far", "raid10_offset");

  private Raid() {}

  static FastpathSupport judge(String device, String level) {
    return PASS_THROUGH.contains(level)
        ? FastpathSupport.FINE
        : FastpathSupport.no(
            device
                + " is "
                + level
                + (level.matches("raid[456].*")
                    ? ", which stages data in RAM"
                    : ", which does not pass I/O straight on"));
  }
}
