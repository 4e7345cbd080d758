package dev.gpuward.api;

import dev.gpuward.base.Failure;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Finding;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.Readings;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Source;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LiveSource;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.machine.Machine;
import dev.gpuward.runtime.BuildFit;
import dev.gpuward.runtime.BuildSelection;
import dev.gpuward.runtime.Choice;
import dev.gpuward.runtime.GpuEvidence;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A machine to ask about. Each call reads it anew, and none prints, exits or changes anything. An
 * instance may be shared between threads.
 *
 * <p>Some faults are told through native calls, for which the JVM wants {@code
 * --enable-native-access=ALL-UNNAMED}.
 */
public final class Gpuward {
  private final Source source;

  private Gpuward(Source source) {
    this.source = source;
  }

  /** {@return the machine that this JVM runs on} */
  public static Gpuward thisMachine() {
    return new Gpuward(new LiveSource(new LiveHost(HostPath.ROOT, System.getenv()), _ -> {}));
  }

  /**
   * {@return the machine in a capture}
   *
   * @param capture a .tar.gz from {@code gpuward capture}, or a folder with the same content
   * @throws GpuwardException if it is missing, broken, too large or of a later format
   */
  public static Gpuward fromCapture(Path capture) {
    return guarded(() -> new Gpuward(Source.of(CaptureReader.open(capture))));
  }

  /** {@return every AMD and NVIDIA GPU} A sleeping one is left asleep. */
  public GpuList gpus() {
    return read(
        host -> {
          Listing<Gpu> gpus = new Inventory(host).all();
          return new GpuList(
              gpus.map(Gpuward::device).seen(), gpus.whyIncomplete().map(UnknownReason::reason));
        });
  }

  /** {@return whether the AMD GPUs work for this process's user and variables, and if not, why} */
  public Report diagnose() {
    Diagnosis diagnosis = read(host -> Doctor.diagnose(new Machine(host), Inquiry.EVERYTHING));
    var undecided = new LinkedHashMap<String, String>();
    diagnosis
        .checks()
        .forEach(
            check ->
                check.undecided().ifPresent(why -> undecided.put(check.info().id(), why.reason())));
    return new Report(
        diagnosis.verdict().toString(),
        diagnosis.summary(),
        diagnosis.findings().stream().map(Gpuward::problem).toList(),
        Collections.unmodifiableMap(undecided));
  }

  /**
   * {@return the best of some builds for this machine's GPUs} Nothing is loaded.
   *
   * @param builds folders on the machine that this JVM runs on; none needs a manifest
   * @throws GpuwardException if one is missing, or its manifest is broken
   */
  public RuntimeChoice chooseRuntime(List<Path> builds) {
    return chooseRuntime(builds, "auto");
  }

  /**
   * {@return the best of some builds that are of the kind asked for} Only "auto" falls back.
   *
   * @param builds folders on the machine that this JVM runs on
   * @param choice "auto", a backend such as "rocm", one with a major version such as "cuda12", or
   *     "exact:ID"
   * @throws GpuwardException if a folder is missing, a manifest is broken, or that is no choice
   */
  public RuntimeChoice chooseRuntime(List<Path> builds, String choice) {
    return guarded(
        () -> {
          GpuEvidence evidence = source.read(GpuEvidence::of);
          BuildSelection selection =
              thisMachine()
                  .source
                  .read(
                      host ->
                          BuildSelection.of(
                              host,
                              builds.stream().map(LocalPaths::toHost).toList(),
                              evidence,
                              Choice.parse(choice)));
          return new RuntimeChoice(
              selection.chosen().map(Gpuward::candidate),
              selection.candidates().stream().map(Gpuward::candidate).toList(),
              selection.leavesGpuIdle());
        });
  }

  private static RuntimeChoice.Candidate candidate(BuildFit judged) {
    return new RuntimeChoice.Candidate(
        judged.build().id(),
        judged.build().backend().toString(),
        LocalPaths.toLocal(judged.build().path()),
        judged.reasons().stream().map(String::valueOf).toList(),
        judged.unchecked());
  }

  private static GpuList.Device device(Gpu gpu) {
    Readings.Pool vram = gpu.readings().vram();
    return new GpuList.Device(
        gpu.vendor().toString(),
        gpu.pci().map(String::valueOf).ifKnown(),
        gpu.name().ifKnown(),
        gpu.gfx().map(String::valueOf).ifKnown(),
        gpu.integrated().ifKnown(),
        vram.total().ifKnown(),
        vram.used().ifKnown());
  }

  private static Report.Problem problem(Finding finding) {
    return new Report.Problem(
        finding.id(),
        finding.severity().toString(),
        finding.title(),
        finding.evidence().stream().map(Fault.Evidence::text).toList(),
        Stream.concat(
                finding.steps().stream().map(step -> new Report.Step(step.text(), step.commands())),
                Stream.of(new Report.Step(finding.afterwards(), List.of())))
            .toList());
  }

  /** A table of the user's may turn out to be malformed at any read. */
  private <T> T read(Function<Host, T> reader) {
    return guarded(() -> source.read(reader));
  }

  private static <T> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (Failure failure) {
      throw new GpuwardException(failure);
    }
  }
}
