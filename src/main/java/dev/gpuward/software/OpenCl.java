package dev.gpuward.software;

import dev.gpuward.binary.Loader;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;

/** The files that tell OpenCL of AMD's library. */
public final class OpenCl {
  private static final Search AMD_OPENCL =
      new Search("amd-opencl", "^[^#]*libamdocl64\\.so[.0-9]*");

  /** The library is named by its path, or by its bare name. */
  public record Driver(HostPath file, String library) {
    @Override
    public String toString() {
      return library + " in " + file;
    }
  }

  private final Host host;
  private final Loader loader;

  public OpenCl(Host host, Loader loader) {
    this.host = host;
    this.loader = loader;
  }

  public Listing<Driver> drivers() {
    return host.list(HostPath.of("/etc/OpenCL/vendors"), "*.icd")
        .plus(host.list(HostPath.of("/run/opengl-driver/etc/OpenCL/vendors"), "*.icd"))
        .flatMap(
            file -> host.search(file, AMD_OPENCL).map(match -> new Driver(file, match.text())));
  }

  /** The file that OpenCL would load for it. */
  public Fact<HostPath> libraryOf(Driver driver) {
    return HostPath.parse(driver.library())
        .map(host::existing)
        .orElseGet(() -> loader.findAny(driver.library()));
  }
}
