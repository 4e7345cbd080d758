package dev.gpuward.machine;

import dev.gpuward.base.Failure;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.machine.run.RunSteps;
import dev.gpuward.machine.run.WatchedRun;
import dev.gpuward.software.NamedSoftware;
import dev.gpuward.software.Symptom;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the user says they mean, where the machine leaves a choice.
 *
 * @param folder a project or an application
 * @param python an interpreter, or its environment
 * @param gpu a PCI address, "cardN" or a gfx target
 * @param program a program or a library that must load
 * @param process the process through whose eyes the machine is seen
 * @param trial what came of running a computation
 * @param expectations what a site asks of a server
 * @param symptom the error that the user sees
 * @param run what `why` saw of their command
 */
public record Focus(
    Optional<HostPath> folder,
    Optional<HostPath> python,
    Optional<String> gpu,
    Optional<HostPath> program,
    Optional<RunningProcess> process,
    Optional<Trial> trial,
    ServerExpectations expectations,
    Symptom symptom,
    Optional<RunSteps> run) {
  public static final Focus NONE = new Focus(Optional.empty(), Optional.empty(), Optional.empty());

  public Focus(Optional<HostPath> folder, Optional<HostPath> python, Optional<String> gpu) {
    this(
        folder,
        python,
        gpu,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        ServerExpectations.NONE,
        Symptom.NONE,
        Optional.empty());
  }

  public Focus withProgram(Optional<HostPath> path) {
    return new Focus(folder, python, gpu, path, process, trial, expectations, symptom, run);
  }

  public Focus withExpectations(ServerExpectations asked) {
    return new Focus(folder, python, gpu, program, process, trial, asked, symptom, run);
  }

  public Focus withSymptom(Symptom error) {
    return new Focus(folder, python, gpu, program, process, trial, expectations, error, run);
  }

  NamedSoftware software() {
    return new NamedSoftware(folder, python, program, symptom, run.flatMap(RunSteps::loadedFiles));
  }

  public Focus withTrial(Optional<Trial> outcome) {
    return new Focus(folder, python, gpu, program, process, outcome, expectations, symptom, run);
  }

  /** The torch that it has loaded is the one that is meant. */
  public Focus withProcess(RunningProcess running) {
    return new Focus(
        folder,
        python.or(running::pythonEnvironment),
        gpu,
        program,
        Optional.of(running),
        trial,
        expectations,
        symptom,
        run);
  }

  /** The process that did the GPU work is the software that is meant. */
  public static Focus ofRun(WatchedRun run, Host host) {
    var steps = new RunSteps(run);
    WatchedRun.Worker worker = run.worker();
    Optional<HostPath> folder = above(worker, "/node_modules/.*", host);
    Optional<HostPath> program =
        worker.program().filter(file -> folder.isEmpty() && host.existing(file).isKnown());
    var process =
        new RunningProcess(
            worker.pid(),
            worker.name(),
            Listing.of(worker.libraries(), "the loader's trace").map(HostPath::toString),
            Listing.of(worker.devices(), "its descriptors"),
            Listing.of(List.of(), "its descriptors"));
    return new Focus(
        folder,
        above(worker, "/lib(64)?/python3[^/]*/\\w+-packages/.*", host),
        Optional.empty(),
        program,
        Optional.of(process),
        Optional.empty(),
        ServerExpectations.NONE,
        steps.symptom(),
        Optional.of(steps));
  }

  /**
   * The folder that holds the packages which it loaded last, as a program's GPU packages come after
   * its start-up.
   */
  private static Optional<HostPath> above(WatchedRun.Worker worker, String packages, Host host) {
    return worker.packageFiles().reversed().stream()
        .map(HostPath::toString)
        .filter(file -> file.matches(".*" + packages))
        .map(file -> HostPath.of(file.replaceFirst(packages, "")))
        .filter(folder -> host.existing(folder).isKnown())
        .findFirst();
  }

  /**
   * Whether the user has said that they want the GPU used, so that its faults are no mere hints.
   */
  public boolean wantsGpu() {
    return gpu.isPresent()
        || software().isAny()
        || process.isPresent()
        || trial.isPresent()
        || run.isPresent()
        || expectations.isServer();
  }

  /** Refuses a path that is known not to exist, so that a typing error gets no report. */
  void check(Host host) {
    for (HostPath path : Stream.of(folder, python, program).flatMap(Optional::stream).toList()) {
      if (host.stat(path).isAbsent()) {
        throw new Failure(path + " does not exist on that machine");
      }
    }
    if (folder
        .flatMap(path -> host.stat(path).ifKnown())
        .filter(node -> !node.isDirectory())
        .isPresent()) {
      throw new Failure(
          folder.orElseThrow()
              + " is not a folder. Name a capture with --from, a Python with --python, and a program with --program.");
    }
  }
}
