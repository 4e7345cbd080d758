package dev.gpuward.base;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where gpuward keeps a user's files, by the XDG rules. */
public final class Folders {
  private Folders() {}

  public static Path state(Map<String, String> environment) {
    return find(environment, "XDG_STATE_HOME", ".local/state")
        .orElseThrow(
            () ->
                new Failure("there is no folder for gpuward's state: set HOME or XDG_STATE_HOME"));
  }

  /** Empty for a user who has no home. */
  public static Optional<Path> config(Map<String, String> environment) {
    return find(environment, "XDG_CONFIG_HOME", ".config");
  }

  private static Optional<Path> find(
      Map<String, String> environment, String variable, String underHome) {
    return Stream.of(
            Path.of(environment.getOrDefault(variable, "")),
            Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), underHome))
        .filter(Path::isAbsolute)
        .findFirst()
        .map(folder -> folder.resolve("gpuward"));
  }
}
