package dev.gpuward.gpu.amd;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pages of VRAM that the driver knows to be faulty, by how far it got in retiring them. */
public record BadPages(int reserved, int pending, int failed) {
  private static final Pattern ROW =
      Pattern.compile("0x\\p{XDigit}+ *: *0x\\p{XDigit}+ *: *([RPF])");

  /** Empty if a row is not one of the driver's. */
  static Optional<BadPages> parse(String table) {
    int[] counts = new int[3];
    for (String line : table.lines().toList()) {
      Matcher row = ROW.matcher(line.strip());
      if (!row.matches()) {
        return Optional.empty();
      }
      counts["RPF".indexOf(row.group(1))]++;
    }
    return Optional.of(new BadPages(counts[0], counts[1], counts[2]));
  }

  @Override
  public String toString() {
    return reserved + " reserved, " + pending + " pending, " + failed + " failed";
  }
}
