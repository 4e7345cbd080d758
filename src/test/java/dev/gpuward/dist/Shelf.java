package dev.gpuward.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.os.Child;
import dev.gpuward.os.Self;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The packages of `mvn package -Pdist`, and a scratch folder outside the checkout to try them in.
 */
record Shelf(Path folder) {
  static final Path DIST = Path.of("target/dist").toAbsolutePath();

  /**
   * With no variables but HOME and PATH. In the script, $DIST is the packages' folder, and
   * `as_root` runs a command so.
   */
  Child.Output sh(String script, Map<String, String> more) throws Exception {
    var environment =
        new HashMap<>(
            Map.of(
                "DIST",
                DIST.toString(),
                "HOME",
                folder.toString(),
                "PATH",
                "/usr/sbin:/usr/bin:/sbin:/bin"));
    environment.putAll(more);
    String asRoot = "as_root() { " + (Self.uid() == 0 ? "" : "sudo -n ") + "\"$@\"; }\n";
    return Child.run(
        Child.program(List.of("sh", "-ec", asRoot + script), environment)
            .directory(folder.toFile()),
        new byte[0],
        Duration.ofMinutes(8));
  }

  /** What it printed, if it succeeded. */
  String run(String script) throws Exception {
    return run(script, Map.of());
  }

  String run(String script, Map<String, String> more) throws Exception {
    Child.Output output = sh(script, more);
    assertThat(output.exit()).as(output.stdout() + output.stderr()).isZero();
    return output.stdout();
  }

  /**
   * A script that fails unless that installation's JVM accepts each of its start-up caches, which
   * is what makes it start as fast as the image that was built.
   */
  static String acceptsItsCaches(String home) {
    return """
        for cache in "%s"/lib/*.aot; do
          "${cache%%/lib/*}/runtime/bin/java" -XX:AOTMode=on -XX:AOTCache="$cache" --enable-native-access=dev.gpuward -XX:+UseSerialGC -Xmx384m \\
            -XX:CompressedClassSpaceSize=32m --module dev.gpuward/dev.gpuward.cli.Main --version >/dev/null
        done
        """
        .formatted(home);
  }
}
