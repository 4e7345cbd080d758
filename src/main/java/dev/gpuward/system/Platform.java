package dev.gpuward.system;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Where programs run. A container on a WSL kernel is WSL. */
public enum Platform {
  LINUX,
  CONTAINER,
  WSL,
  WINDOWS;

  private static final List<String> CONTAINER_MARKS =
      List.of(
          "/.dockerenv", "/run/.containerenv", "/.singularity.d", "/var/run/secrets/kubernetes.io");

  /** Every platform that the evidence leaves possible: one, unless something is unknown. */
  public static Set<Platform> possible(Host host) {
    if (host.os() == Os.WINDOWS) {
      return EnumSet.of(WINDOWS);
    }
    Fact<?> wsl = wslMark(host);
    if (wsl.isKnown()) {
      return EnumSet.of(WSL);
    }
    Fact<?> container = containerMark(host);
    Set<Platform> possible =
        container.isKnown()
            ? EnumSet.of(CONTAINER)
            : container.isAbsent() ? EnumSet.of(LINUX) : EnumSet.of(LINUX, CONTAINER);
    if (!wsl.isAbsent()) {
      possible.add(WSL);
    }
    return possible;
  }

  public static Fact<Platform> of(Host host) {
    Set<Platform> possible = possible(host);
    Fact<?> mark = possible.contains(WSL) ? wslMark(host) : containerMark(host);
    if (possible.size() == 1) {
      return Fact.known(
          possible.iterator().next(),
          mark.isKnown() ? mark.source() : "no mark of WSL or a container");
    }
    return Fact.unknown(mark.whyUnknown().orElseThrow(), mark.source());
  }

  /** WSL_DISTRO_NAME proves nothing: ssh, tmux and docker carry it to other machines. */
  private static Fact<String> wslMark(Host host) {
    return new Kernel(host)
        .release()
        .filter(release -> release.toLowerCase(Locale.ROOT).contains("microsoft"))
        .or(() -> host.existing(HostPath.of("/dev/dxg")).map(HostPath::toString));
  }

  /** What shows that this is a container: a path, or the name of a variable. */
  public static Fact<String> containerMark(Host host) {
    // WSL starts systemd with container=wsl.
    Fact<String> mark =
        host.text(HostPath.of("/run/systemd/container")).filter(manager -> !manager.equals("wsl"));
    for (String path : CONTAINER_MARKS.reversed()) {
      Fact<String> later = mark;
      mark = host.existing(HostPath.of(path)).map(HostPath::toString).or(() -> later);
    }
    return mark.or(
        () -> host.variable("KUBERNETES_SERVICE_HOST").map(_ -> "KUBERNETES_SERVICE_HOST"));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
