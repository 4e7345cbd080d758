package dev.gpuward.system;

import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.util.Locale;

/** What runs a container, which decides the flags that a remedy names. */
public enum ContainerRuntime {
  KUBERNETES,
  PODMAN,
  APPTAINER,
  LXC,
  DOCKER;

  /** Docker unless something else left its mark, as most runtimes take its flags. */
  public static ContainerRuntime guess(Host host) {
    if (host.variable("KUBERNETES_SERVICE_HOST").isKnown()
        || has(host, "/var/run/secrets/kubernetes.io")) {
      return KUBERNETES;
    }
    if (has(host, "/run/.containerenv")) {
      return PODMAN;
    }
    if (has(host, "/.singularity.d")) {
      return APPTAINER;
    }
    return host.text(HostPath.of("/run/systemd/container"))
            .ifKnown()
            .filter(manager -> manager.startsWith("lxc"))
            .isPresent()
        ? LXC
        : DOCKER;
  }

  private static boolean has(Host host, String path) {
    return host.stat(HostPath.of(path)).isKnown();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
