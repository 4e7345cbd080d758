package dev.gpuward;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** The packages that .ci/install-tools installs. */
public final class Tools {
  private Tools() {}

  /** "rocm", or the folder of a line of .ci/conda. */
  public static Path folder(String name) {
    String cache =
        System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
    Path folder = Path.of(cache, "gpuward-tests", name);
    assertThat(folder).as("made by .ci/install-tools").isDirectory();
    return folder;
  }
}
