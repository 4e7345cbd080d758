package dev.gpuward.runtime;

import dev.gpuward.binary.Binary;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.binary.ReadBudgetHost;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Environment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * What a build holds, read without running it.
 *
 * @param kernels the targets of the rocBLAS kernels that it brings
 * @param obstacles what keeps it from loading on the machine where it lies
 */
public record Inspection(
    Build build,
    Listing<Binary> files,
    Listing<GpuTarget> compiled,
    Listing<GpuTarget> kernels,
    Listing<String> needs,
    Listing<Obstacle> obstacles) {
  /** One for each backend of a folder, or the one of a file. Bad input is a {@link Failure}. */
  public static List<Inspection> of(Host machine, HostPath path) {
    Host host = new ReadBudgetHost(machine);
    Environment environment = new Machine(host).session();
    return Builds.understoodAt(host, path).stream()
        .map(
            build -> {
              // The bundles come last, as they alone may use up the ration.
              Listing<Obstacle> obstacles =
                  build.files().isEmpty()
                      ? Listing.unknown(
                          UnknownReason.unavailable("the folder shows no library"), path)
                      : LoadCheck.obstacles(host, build.files(), environment, List.of());
              return new Inspection(
                  build,
                  build.binaries(host),
                  build.compiled(host),
                  build.kernels(host, environment),
                  build.needs(host),
                  obstacles);
            })
        .toList();
  }

  /** The targets that have both code and, if it brings rocBLAS, kernels. */
  public Listing<GpuTarget> usable() {
    if (kernels.findAny().isAbsent()) {
      return compiled;
    }
    return kernels
        .filter(gpu -> compiled.any(gpu::fits))
        .plus(
            compiled.filter(
                gpu ->
                    !kernels.seen().contains(new GpuTarget(gpu.processor(), Map.of()))
                        && kernels.any(gpu::fits)))
        .sorted(Comparator.naturalOrder());
  }
}
