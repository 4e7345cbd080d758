package dev.gpuward.binary;

import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.system.Environment;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** rocBLAS keeps its kernels in a folder beside it, and aborts on a GPU that has no file there. */
public final class RocblasKernels {
  private static final Pattern INDEX =
      Pattern.compile(
          "TensileLibrary_(?:lazy_)?(gfx[0-9a-f]+|gfx[0-9-]+generic)(?:-xnack[+-])?\\.(?:dat|yaml).*");

  private RocblasKernels() {}

  public static boolean isRocblas(HostPath library) {
    return library.name().matches("(?i)(lib)?rocblas(-\\p{XDigit}+)?\\.(so|dll).*");
  }

  /** Those of that copy of rocBLAS. */
  public static Listing<GpuTarget> of(Host host, HostPath library, Environment environment) {
    Fact<HostPath> chosen = environment.path("ROCBLAS_TENSILE_LIBPATH");
    return chosen.isAbsent()
        ? host.realPath(library).expand(real -> beside(host, real.parent()))
        : chosen.expand(folder -> within(host, folder));
  }

  /** Those that lie beside the libraries of a folder. Finding none proves nothing. */
  public static Listing<GpuTarget> beside(Host host, HostPath folder) {
    return within(host, folder.resolve("rocblas"));
  }

  private static Listing<GpuTarget> within(Host host, HostPath folder) {
    return host.find(folder, "TensileLibrary_*")
        .map(file -> INDEX.matcher(file.name()))
        .filter(Matcher::matches)
        .collect(name -> Fact.of(GpuTarget.parse(name.group(1)), folder))
        .distinct()
        .from(folder);
  }
}
