package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.lease.wire.Endpoint;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What the leasing commands share: the socket, and the machine that they run on. */
final class Leasing {
  private Leasing() {}

  static Syntax describeSocket(Syntax syntax) {
    return Config.describe(
        syntax.option("--socket", "PATH", "The daemon's socket, if it is not in its usual place."));
  }

  static Settings settings(Arguments arguments, Console console) {
    if (!System.getProperty("os.name").equals("Linux")) {
      throw new Failure("leasing is for Linux, and this is " + System.getProperty("os.name"));
    }
    return Settings.of(arguments, console);
  }

  static Optional<Endpoint> namedSocket(Settings settings) {
    return settings
        .arguments()
        .path("--socket")
        .or(() -> settings.text("--socket").map(Path::of))
        .map(Endpoint::new);
  }

  static Dialer dialer(Settings settings) {
    return new Dialer(
        namedSocket(settings)
            .map(List::of)
            .orElseGet(() -> List.of(Endpoint.personal(settings.environment()), Endpoint.SYSTEM)));
  }

  static Dialer dialer(Arguments arguments, Console console) {
    return dialer(settings(arguments, console));
  }

  /** The image's own launcher. */
  static Path launcher() {
    return Path.of(System.getProperty("java.home")).toAbsolutePath().resolveSibling("bin/gpuward");
  }

  /** It remembers no answers, and has no deadlines of its own. */
  static Host thisMachine(Console console) {
    return new LiveHost(HostPath.ROOT, console.environment());
  }
}
