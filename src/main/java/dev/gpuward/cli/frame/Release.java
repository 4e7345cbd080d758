package dev.gpuward.cli.frame;

import dev.gpuward.base.Failure;
import java.nio.file.Path;
import java.util.Objects;

/** This build of gpuward. */
public final class Release {
  private Release() {}

  public static String version() {
    return Objects.requireNonNullElse(
        Release.class.getPackage().getImplementationVersion(), "unreleased");
  }

  /** The script that started this process, for starting another. */
  public static Path launcher() {
    String script = System.getProperty("gpuward.launcher");
    if (script == null) {
      throw new Failure("this needs gpuward's own launcher: run bin/gpuward, and not the jar");
    }
    return Path.of(script).toAbsolutePath().normalize();
  }
}
