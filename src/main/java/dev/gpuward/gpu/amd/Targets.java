package dev.gpuward.gpu.amd;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;

/** The names of the targets that some software has code for. */
public record Targets(Listing<String> names) {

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
            .collect(name -> Fact.of(GpuTarget.parse(name), names.source()).expected())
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
