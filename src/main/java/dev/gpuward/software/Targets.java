package dev.gpuward.software;

import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The GPUs that a stack has code for, told by the names of its rocBLAS kernels. */
public record Targets(Listing<String> names) {
  private static final int MAX_DEPTH = 6;
  private static final Set<String> KERNEL_FILES =
      Set.of("dat", "co", "hsaco", "yaml", "txt", "zlib");
  private static final Pattern NAME =
      Pattern.compile("gfx(\\d+([-_]\\d+)?[-_]generic|\\d[0-9a-f]{2,3}(?![0-9a-zA-Z]))");

  /** From the rocblas folders within these library folders. */
  static Targets under(Host host, Listing<HostPath> libraryFolders) {
    return inNames(
        libraryFolders.flatMap(folder -> namesUnder(host, folder.resolve("rocblas"), MAX_DEPTH)));
  }

  /**
   * There are thousands of kernel files, so what has their endings is not asked whether it is a
   * folder.
   */
  private static Listing<String> namesUnder(Host host, HostPath folder, int depth) {
    Listing<String> names = host.list(folder, "*").map(HostPath::name);
    List<String> others =
        names.seen().stream()
            .filter(
                name ->
                    depth > 0 && !KERNEL_FILES.contains(name.substring(name.lastIndexOf('.') + 1)))
            .toList();
    return names.plus(
        Listing.of(others, folder)
            .flatMap(name -> namesUnder(host, folder.resolve(name), depth - 1)));
  }

  static Targets inNames(Listing<String> fileNames) {
    var found = new TreeSet<String>();
    Matcher name = NAME.matcher("");
    var endings = new HashSet<String>();
    for (String fileName : fileNames.seen()) {
      endings.add(fileName.substring(Math.max(0, fileName.indexOf("gfx"))));
    }
    for (String ending : endings) {
      for (name.reset(ending); name.find(); ) {
        found.add(name.group());
      }
    }
    return new Targets(new Listing<>(List.copyOf(found), fileNames.gap(), fileNames.source()));
  }

  public boolean has(Gfx gfx) throws Undecided {
    return names.any(gfx::is);
  }

  /** Whether a target that it does not name is known not to run. Generic code runs on many. */
  public boolean isExact() throws Undecided {
    return !names.isEmpty() && !names.any(name -> name.endsWith("generic"));
  }

  /** Whether it names nothing, or generic code that stands for that target. */
  public boolean mayServe(Gfx gfx) throws Undecided {
    return names.isEmpty()
        || names
            .collect(
                name -> Fact.of(GpuTarget.parse(name.replace('_', '-')), names.source()).expected())
            .any(GpuTarget.of(gfx)::fits);
  }

  public boolean lacks(Gfx gfx) throws Undecided {
    return !has(gfx) && isExact();
  }

  @Override
  public String toString() {
    return String.join(" ", names.seen());
  }
}
