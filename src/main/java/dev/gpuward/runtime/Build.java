package dev.gpuward.runtime;

import dev.gpuward.binary.Binary;
import dev.gpuward.binary.RocblasKernels;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Environment;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One backend of a folder of native libraries.
 *
 * @param path the folder, or the one file that was named
 * @param libraries what a program loads, in order
 * @param plugins what ggml then loads for this backend, and passes over if it cannot
 * @param carriers the files that may hold its GPU code
 */
public record Build(
    HostPath path,
    String id,
    Backend backend,
    Optional<String> abi,
    int rank,
    Manifest manifest,
    List<HostPath> libraries,
    List<HostPath> plugins,
    List<HostPath> carriers) {
  static final String GGML = "ggml";
  static final String HIP = "hip";

  Build withPlugins(List<HostPath> files) {
    return new Build(path, id, backend, abi, rank, manifest, libraries, files, carriers);
  }

  /** All that has to load for the backend to work. */
  public List<HostPath> files() {
    return Stream.concat(libraries.stream(), plugins.stream()).distinct().toList();
  }

  /** The names that its files and its manifest ask for. */
  public Listing<String> needs(Host host) {
    return binaries(host)
        .flatMap(file -> Listing.of(file.needs(), path))
        .plus(Listing.of(manifest.needs(), path))
        .distinct();
  }

  public Listing<Binary> binaries(Host host) {
    return Listing.of(files(), path).collect(file -> Binary.read(host, file).expected());
  }

  /** A library that may not be read shows no sign of a GPU, and so would pass for the CPU's. */
  Optional<UnknownReason> backendDoubt(Host host) {
    return backend == Backend.CPU && manifest.backend().isEmpty()
        ? binaries(host).whyIncomplete().filter(why -> why.kind() == UnknownReason.Kind.REFUSED)
        : Optional.empty();
  }

  /** The targets that are really in its files. */
  public Listing<GpuTarget> compiled(Host host) {
    return Listing.of(carriers, path)
        .flatMap(file -> Binary.read(host, file).expected().expand(Binary::targets))
        .distinct()
        .sorted(Comparator.naturalOrder());
  }

  /**
   * The targets of the rocBLAS kernels that it would use. There are none if it brings no rocBLAS.
   */
  public Listing<GpuTarget> kernels(Host host, Environment environment) {
    if (backend != Backend.ROCM || (files().contains(path) && !RocblasKernels.isRocblas(path))) {
      return Listing.of(List.of(), path);
    }
    Listing<GpuTarget> own =
        Listing.of(files(), path)
            .map(HostPath::parent)
            .distinct()
            .flatMap(folder -> RocblasKernels.beside(host, folder));
    // The load check judges a rocBLAS that the build takes from the machine.
    boolean bringsRocblas =
        !own.findAny().isAbsent() || files().stream().anyMatch(RocblasKernels::isRocblas);
    return (bringsRocblas ? RocblasKernels.inUse(host, environment, () -> own) : own)
        .distinct()
        .sorted(Comparator.naturalOrder());
  }

  /** Such as 12 for CUDA 12. */
  public Optional<Integer> toolkit(Host host) {
    return backend.majorIn(needs(host).plus(Listing.of(files(), path).map(HostPath::name)).seen());
  }
}
