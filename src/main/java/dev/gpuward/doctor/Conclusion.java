package dev.gpuward.doctor;

import dev.gpuward.base.Text;
import dev.gpuward.gpu.DeviceNodes;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Gap;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.Reach;
import dev.gpuward.machine.RunningProcess;
import dev.gpuward.machine.Trial;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;

/**
 * The verdict and its sentence. Finding no fault is not enough for "ready": that needs evidence
 * too.
 */
record Conclusion(Verdict verdict, String summary) {
  static Conclusion reach(
      Machine machine,
      Inquiry inquiry,
      List<Finding> findings,
      List<Diagnosis.Outcome> checks,
      Optional<String> excuse) {
    Conclusion gpu = aboutGpu(machine, inquiry, findings, checks, excuse);
    Optional<HostPath> program = machine.focus().program();
    if (program.isEmpty() || machine.programObstacle().whyUnknown().isPresent()) {
      return gpu;
    }
    // Someone who names a program asks about it first.
    String name = program.get().name();
    return new Conclusion(
        gpu.verdict,
        machine.programObstacle().isAbsent()
            ? name + " finds all that it needs. " + gpu.summary
            : name
                + " cannot run here: "
                + machine.programObstacle().seen().orElseThrow().sentence()
                + ".");
  }

  private static Conclusion aboutGpu(
      Machine machine,
      Inquiry inquiry,
      List<Finding> findings,
      List<Diagnosis.Outcome> checks,
      Optional<String> excuse) {
    long errors = findings.stream().filter(finding -> finding.severity() == Severity.ERROR).count();
    String warnings = Text.count(findings.size() - errors, "warning");
    if (errors > 0) {
      return new Conclusion(
          Verdict.BROKEN,
          "The GPU will not work: "
              + Text.count(errors, "error")
              + (errors < findings.size() ? " and " + warnings : "")
              + ".");
    }
    Optional<Trial> passed = machine.focus().trial().filter(Trial::passed);
    if (passed.isPresent() && findings.isEmpty()) {
      return new Conclusion(
          Verdict.READY,
          "The GPU computes: "
              + Text.and(passed.get().devices())
              + " gave the right result with "
              + passed.get().python()
              + ".");
    }
    Optional<Gap> unread =
        machine.focus().program().flatMap(_ -> machine.programObstacle().whyUnknown());
    if (unread.isPresent()) {
      return new Conclusion(
          Verdict.UNKNOWN, "Cannot tell whether the program loads: " + unread.get().reason() + ".");
    }
    Listing<Gpu> gpus =
        machine.amd().present().seen().isEmpty()
            ? machine.amd().present().plus(machine.gpus().nvidia())
            : machine.amd().present();
    if (gpus.findAny().isAbsent()) {
      return new Conclusion(
          Verdict.NO_GPU,
          "No GPU found: "
              + gpus.source()
              + " has no AMD or NVIDIA graphics or accelerator device.");
    }
    if (!machine.platform().isKnown()) {
      return unknown(
          "the platform is unknown, as " + machine.platform().whyUnknown().orElseThrow().reason());
    }
    List<Diagnosis.Outcome> counted =
        checks.stream().filter(check -> !check.entry().has(Entry.Trait.SUPPLEMENTARY)).toList();
    long undecided = counted.stream().filter(check -> check.undecided().isPresent()).count();
    if (undecided * 2 > counted.size()) {
      return unknown(
          undecided
              + " of "
              + Text.count(counted.size(), "check")
              + " lacked the evidence to decide");
    }
    if (!findings.isEmpty()) {
      return new Conclusion(
          Verdict.DEGRADED, "The GPU may not work as it should: " + warnings + ".");
    }
    if (machine.amd().present().seen().isEmpty() && !gpus.seen().isEmpty()) {
      return new Conclusion(
          Verdict.UNKNOWN,
          "Found "
              + Rule.named(gpus)
              + ". The doctor judges only AMD GPUs; `gpuward gpus` serves NVIDIA's too.");
    }
    if (!inquiry.only().isEmpty()) {
      return unknown(
          checks.isEmpty()
              ? "none of the chosen checks applies to this platform"
              : "the chosen checks found no fault, and the others did not run");
    }
    if (excuse.isPresent()) {
      return unknown(
          excuse.get() + ", so its faults are only hints. Name it with --gpu to have it judged");
    }
    Optional<HostPath> python = machine.focus().python();
    if (python.isPresent() && !machine.software().torch().isKnown()) {
      return unknown(
          machine
              .software()
              .torch()
              .whyUnknown()
              .map(Gap::reason)
              .orElse("no torch was found for " + python.get() + ", which --python names"));
    }
    Optional<RunningProcess> process = machine.focus().process();
    try {
      if (process.isPresent()) {
        return process.get().holdsMemory()
            ? new Conclusion(
                Verdict.READY, "Ready: " + process.get() + " " + process.get().use() + ".")
            : unknown("no fault was found, and " + process.get() + " " + process.get().use());
      }
      return ready(machine);
    } catch (Undecided undecidedReach) {
      return unknown("no fault was found, but " + undecidedReach.gap().reason());
    }
  }

  private static Conclusion ready(Machine machine) throws Undecided {
    if (machine.amd().all().isEmpty()) {
      return unknown("no AMD GPU was found");
    }
    if (machine.software().stacks().isEmpty()) {
      return unknown(
          (machine.amd().cards().find(AmdCard::isUp).isKnown() ? "the driver is up, but " : "")
              + "no ROCm software was found"
              + (machine.isOn(Platform.CONTAINER) && machine.devices().kfd().isAbsent()
                  ? ", and this container was not given the GPU (--device /dev/kfd --device /dev/dri)"
                  : ""));
    }
    // rocminfo runs as the person, who may be shut out of a GPU that a service can use.
    boolean personMatters =
        !machine.software().stacks().seen().stream().allMatch(stack -> stack.service().isPresent());
    Optional<DeviceNodes.Device> vetoed =
        machine.gpus().isUnderWindows()
            ? Optional.empty()
            : machine.devices().vetoed().findAny().seen();
    if (personMatters && vetoed.isPresent()) {
      return unknown(
          vetoed.get().path()
              + " refuses you although its mode allows, as a device cgroup, a sandbox or a security module would");
    }
    if (personMatters && machine.rocminfo().is(report -> !report.listsGpu())) {
      return unknown("rocminfo " + machine.rocminfo().need());
    }
    Listing<String> claims =
        machine
            .software()
            .stacks()
            .collect(
                stack ->
                    Reach.of(machine, stack)
                        .map(
                            gpu ->
                                stack
                                    + " can use "
                                    + gpu.name()
                                        .seen()
                                        .map(name -> "the " + name)
                                        .orElse("the GPU")));
    return claims.isEmpty()
        ? unknown("no fault was found, but no software here is known to reach a GPU")
        : new Conclusion(Verdict.READY, "Ready: " + claims.seen().getFirst() + ".");
  }

  private static Conclusion unknown(String why) {
    return new Conclusion(Verdict.UNKNOWN, "Cannot tell whether the GPU works: " + why + ".");
  }
}
