package dev.gpuward.runtime;

import dev.gpuward.base.Order;
import dev.gpuward.binary.ReadBudgetHost;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/**
 * The build that fits a machine, and all that was weighed. Making one only reads; bad input, such
 * as a missing folder or a broken manifest, is a {@link Failure}.
 *
 * @param candidates by rank, and then by id
 */
public record BuildSelection(GpuEvidence evidence, Choice choice, List<BuildFit> candidates) {

  /** The host holds the folders and their libraries; the evidence may be another machine's. */
  public static BuildSelection of(
      Host host, List<HostPath> folders, GpuEvidence evidence, Choice choice) {
    var candidates = new ArrayList<BuildFit>();
    Host rationed = new ReadBudgetHost(host);
    for (HostPath folder : new LinkedHashSet<>(folders)) {
      for (Build build : Builds.at(rationed, folder)) {
        candidates.add(new BuildChecker(rationed, evidence, build).judge(choice));
      }
    }
    candidates.sort(Order.by(candidate -> candidate.build().path()));
    candidates.sort(Order.by(candidate -> candidate.build().id()));
    candidates.sort(Order.by(candidate -> -candidate.build().rank()));
    return new BuildSelection(evidence, choice, List.copyOf(candidates));
  }

  /** Empty if nothing fits. An explicit choice excludes the others, so it never falls back. */
  public Optional<BuildFit> chosen() {
    return candidates.stream().filter(BuildFit::fits).findFirst();
  }

  /** Whether nobody asked for the CPU, and it was taken although a GPU is, or may be, there. */
  public boolean leavesGpuIdle() {
    return choice.isAuto()
        && !evidence.gpus().findAny().isAbsent()
        && chosen().filter(chosen -> chosen.build().backend() == Backend.CPU).isPresent();
  }
}
