package dev.gpuward.binary;

import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Environment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The GPUs that a copy of rocBLAS has kernels for. It keeps them in files in a folder beside it, or
 * in the folder that ROCBLAS_TENSILE_LIBPATH names, and aborts on a GPU that has no file there.
 */
public final class RocblasKernels {
  public static final String VARIABLE = "ROCBLAS_TENSILE_LIBPATH";
  private static final int MAX_DEPTH = 6;
  private static final Set<String> KERNEL_ENDINGS =
      Set.of("dat", "co", "hsaco", "yaml", "txt", "zlib");

  private RocblasKernels() {}

  public static boolean isRocblas(HostPath library) {
    return library.name().matches("(?i)(lib)?rocblas(-\\p{XDigit}+)?\\.(so|dll).*");
  }

  /** The kernels that a program gets: those that the variable names, or else its {@code own}. */
  public static Listing<GpuTarget> inUse(
      Host host, Environment environment, Supplier<Listing<GpuTarget>> own) {
    Fact<HostPath> named = environment.path(VARIABLE);
    if (named.isKnown()) {
      // rocBLAS does not fall back to its own folder, so an empty one must not pass for "any GPU".
      Listing<GpuTarget> found = named.expand(folder -> within(host, folder));
      return found.findAny().isAbsent()
          ? Listing.unknown(
              UnknownReason.unavailable(VARIABLE + " names a folder without rocBLAS kernels"),
              found.source())
          : found;
    }
    // If the variable cannot be read, the program may have kernels that were not seen.
    return own.get().plus(named.expand(_ -> Listing.of(List.of(), VARIABLE)));
  }

  /** The kernels that lie beside the libraries of a folder. Finding none proves nothing. */
  public static Listing<GpuTarget> beside(Host host, HostPath libraryFolder) {
    return within(host, libraryFolder.resolve("rocblas"));
  }

  private static Listing<GpuTarget> within(Host host, HostPath folder) {
    Listing<String> names = namesUnder(host, folder, MAX_DEPTH);
    // rocBLAS starts from an index for the GPU. Early releases had one index for all of them.
    List<String> indexes = names.seen().stream().filter(RocblasKernels::isIndex).toList();
    return inNames(
        indexes.isEmpty() ? names : new Listing<>(indexes, names.whyIncomplete(), names.source()));
  }

  private static boolean isIndex(String name) {
    return (name.startsWith("TensileLibrary_lazy_gfx") || name.startsWith("TensileLibrary_gfx"))
        && (name.contains(".dat") || name.contains(".yaml"));
  }

  /**
   * There are thousands of kernel files, so a name with their ending is taken not to be a folder.
   */
  private static Listing<String> namesUnder(Host host, HostPath folder, int depth) {
    Listing<String> names = host.list(folder, "*").map(HostPath::name);
    List<String> others =
        names.seen().stream()
            .filter(
                name ->
                    depth > 0
                        && !KERNEL_ENDINGS.contains(name.substring(name.lastIndexOf('.') + 1)))
            .toList();
    return names.plus(
        Listing.of(others, folder)
            .flatMap(name -> namesUnder(host, folder.resolve(name), depth - 1)));
  }

  /** The targets that some names of files mention, sorted. */
  public static Listing<GpuTarget> inNames(Listing<String> names) {
    // Thousands of names have only a few different endings, and parsing those is enough.
    var endings = new HashSet<String>();
    for (String name : names.seen()) {
      endings.add(name.substring(Math.max(0, name.indexOf("gfx"))));
    }
    var targets = new TreeSet<GpuTarget>();
    endings.forEach(ending -> targets.addAll(GpuTarget.inFileName(ending)));
    return new Listing<>(List.copyOf(targets), names.whyIncomplete(), names.source());
  }
}
