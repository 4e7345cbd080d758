package dev.gpuward.host;

import java.util.Locale;

/** A host's kind of operating system. WSL is Linux. */
public enum Os {
  LINUX,
  WINDOWS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
