package dev.gpuward.lane.verdict;

import dev.gpuward.lane.platform.PlatformFile;
import java.util.Optional;

/** One lane in the grid. It has no platform if its artifact is missing or broken. */
public record Column(
    String lane, Optional<String> name, Optional<PlatformFile> platform, Scorecard card) {
  static Column broken(String lane, String why) {
    return new Column(lane, Optional.empty(), Optional.empty(), Scorecard.broken(why));
  }

  Column with(Scorecard other) {
    return new Column(lane, name, platform, other);
  }

  public Optional<String> slug() {
    return platform.map(file -> file.identity().slug());
  }

  public String title() {
    return name.or(this::slug).orElse(lane);
  }

  /** It claims a real GPU only where the lane found one usable. */
  public String gpu() {
    return platform
        .flatMap(file -> file.identity().gpuUsable())
        .map(usable -> usable ? "real GPU" : "no usable GPU")
        .orElse("GPU unknown");
  }

  public String status() {
    return card.passes() ? "pass" : "FAIL";
  }
}
