package dev.gpuward.gpu;

import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Environment;

/**
 * One vendor's GPUs on a machine, and how programs reach them. Code that serves every vendor, such
 * as the doctor's engine, asks through this interface. Each {@link Gpu} gives its own readings.
 */
public interface VendorGpus {
  Vendor vendor();

  /** What programs call to compute on them: ROCm or CUDA. */
  String runtimeName();

  /** Every GPU of this vendor, whichever the user named. */
  Listing<Gpu> present();

  /** The GPUs that the user named with --gpu, or else all of them. */
  Listing<Gpu> all();

  /** Those of {@link #all} that a program in that environment sees, each once. */
  Listing<Gpu> visible(Environment environment);

  Fact<Version> driverVersion();

  /** Whether Linux's driver is seen to have started one of them. */
  boolean isDriverSeenUp();

  DeviceNodes deviceNodes();

  /** The options with which docker or podman gives a container these GPUs. */
  String containerOptions();

  /** Whether code for one of those targets runs on the GPU, for a program in that environment. */
  boolean runs(Listing<String> targets, Gpu gpu, Environment environment) throws Undecided;

  /** Whether a program in that environment may open the GPUs. */
  boolean areOpenTo(Environment environment) throws Undecided;

  /** What the vendor's own tool says, if it finds no GPU. It is absent if the tool finds one. */
  Fact<String> toolFindsNone();
}
