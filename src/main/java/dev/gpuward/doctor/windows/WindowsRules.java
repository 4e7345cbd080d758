package dev.gpuward.doctor.windows;

import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.releases.KnownBadRule;
import java.util.List;

/** The rules of this package, in rank order. */
public final class WindowsRules {
  private WindowsRules() {}

  public static List<Rule> all() {
    return List.of(
        new Wsl1(),
        new WslNoDxg(),
        new WslDxcoreMissing(),
        new WslDistroOld(),
        new WslRocdxgMissing(),
        new WslRocdxgNotLinked(),
        new WslDxgDetectionOff(),
        new WslWheelRuntime(),
        new WslHostDriver(),
        new WindowsDriver(),
        new MsvcRuntime(),
        KnownBadRule.windowsPair());
  }
}
