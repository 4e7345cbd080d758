package dev.gpuward.gpu;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The makers whose GPUs gpuward lists. */
public enum Vendor {
  AMD(0x1002),
  NVIDIA(0x10de);

  private final int pciId;

  Vendor(int pciId) {
    this.pciId = pciId;
  }

  static Optional<Vendor> of(int pciId) {
    return Arrays.stream(values()).filter(vendor -> vendor.pciId == pciId).findAny();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
