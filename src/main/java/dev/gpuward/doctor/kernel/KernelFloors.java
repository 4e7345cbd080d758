package dev.gpuward.doctor.kernel;

import dev.gpuward.base.Version;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.system.Kernel;
import java.util.Optional;

/** Which kernels know which GPUs. New floors go here. */
final class KernelFloors {
  /** Before this, Strix Halo showed programs only 15.5 GB. */
  static final Version STRIX_HALO_MEMORY = Version.of(6, 16, 9);

  private KernelFloors() {}

  /** The first kernel whose own driver starts that GPU. */
  static Optional<Version> of(Gfx gfx) {
    if (gfx.isIn(11, 0)) {
      return Optional.of(Version.of(6, 0));
    }
    if (gfx.isIn(11, 5)) {
      return Optional.of(gfx.stepping() < 3 ? Version.of(6, 10) : Version.of(6, 13));
    }
    return gfx.isIn(12, 0) ? Optional.of(Version.of(6, 12)) : Optional.empty();
  }

  /** Ubuntu's OEM kernels have Strix Halo's fixes from 6.14.0-1018. */
  static boolean isFixedOem(Kernel kernel) throws Undecided {
    Version version = kernel.version().need();
    return kernel.isOem()
        && (version.isAtLeast(6, 15)
            || (version.isIn(6, 14) && kernel.build().is(build -> build >= 1018)));
  }

  /** Whether it has the fixes for Strix Halo, which older ROCm releases do not expect. */
  static boolean isFixed(Kernel kernel) throws Undecided {
    return kernel.version().need().isAtLeast(6, 18, 4)
        || isFixedOem(kernel)
        || (kernel.release().need().startsWith("6.17.0-")
            && kernel.build().is(build -> build >= 19 && build < 10_000));
  }
}
