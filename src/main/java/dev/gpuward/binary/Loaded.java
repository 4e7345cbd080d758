package dev.gpuward.binary;

import dev.gpuward.host.HostPath;
import java.util.Optional;

/** A file that the loader has taken, and the one that asked for it. */
record Loaded(Binary binary, Optional<Loaded> parent) {
  HostPath path() {
    return binary.path();
  }

  HostPath neededBy() {
    return parent.orElse(this).path();
  }
}
