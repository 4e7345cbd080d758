package dev.gpuward.gpu;

import dev.gpuward.host.Fact;
import dev.gpuward.knowledge.Gfx;

/** One physical GPU, however it was found. Only {@link #readings} changes from moment to moment. */
public interface Gpu {
  Vendor vendor();

  /** Unknown on Windows and WSL, unless nvidia-smi gives it. */
  Fact<PciAddress> pci();

  Fact<String> name();

  /** Absent for NVIDIA. */
  Fact<Gfx> gfx();

  Fact<Boolean> integrated();

  /** N of /dev/dri/cardN. */
  Fact<Integer> card();

  /** How many devices the runtime makes of it: its KFD nodes. */
  Fact<Integer> partitions();

  /** The kernel driver that holds it, or its version on Windows. */
  Fact<String> driver();

  /** It never wakes a sleeping card. */
  Readings readings();

  /** For example "Radeon RX 7900 XTX at 0000:03:00.0". */
  default String label() {
    return name().seen().orElse(vendor().name() + " GPU")
        + pci().map(address -> " at " + address).seen().orElse("");
  }
}
