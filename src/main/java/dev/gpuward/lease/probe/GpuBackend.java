package dev.gpuward.lease.probe;

import java.util.Locale;

/** Whose cards a daemon governs. */
public enum GpuBackend {
  AUTO,
  NVIDIA,
  AMD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
