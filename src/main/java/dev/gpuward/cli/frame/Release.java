package dev.gpuward.cli.frame;

import dev.gpuward.base.Failure;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Path;
import java.util.Optional;

/** This build of gpuward. */
public final class Release {
  private Release() {}

  /** The version of the image's module, or of the jar. */
  public static String version() {
    return Optional.ofNullable(Release.class.getModule().getDescriptor())
        .flatMap(ModuleDescriptor::rawVersion)
        .or(() -> Optional.ofNullable(Release.class.getPackage().getImplementationVersion()))
        .orElse("unreleased");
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
