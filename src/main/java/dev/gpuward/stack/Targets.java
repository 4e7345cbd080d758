package dev.gpuward.stack;

import dev.gpuward.gpu.Gfx;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The GPUs that a stack has code for, told by the names of its rocBLAS kernels. */
public record Targets(Listing<String> names) {
  private static final Pattern NAME =
      Pattern.compile("gfx(\\d+([-_]\\d+)?[-_]generic|\\d[0-9a-f]{2,3}(?![0-9a-zA-Z]))");

  /** From the rocblas folders within these library folders. */
  static Targets under(Host host, Listing<HostPath> libraryFolders) {
    return inNames(
        libraryFolders.flatMap(
            folder -> host.find(folder.resolve("rocblas"), "*gfx*").map(HostPath::name)));
  }

  static Targets inNames(Listing<String> fileNames) {
    var found = new TreeSet<String>();
    Matcher name = NAME.matcher("");
    for (String fileName : fileNames.seen()) {
      for (name.reset(fileName); name.find(); ) {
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

  public boolean lacks(Gfx gfx) throws Undecided {
    return !has(gfx) && isExact();
  }

  @Override
  public String toString() {
    return String.join(" ", names.seen());
  }
}
