package dev.gpuward.survey;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.doctor.Verdict;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.view.GpusJson;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.capture.Capture;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.capture.CaptureWriter;
import dev.gpuward.host.capture.Recording;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.run.RunFile;
import dev.gpuward.storage.StorageReadiness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A machine as a capture that is safe to publish.
 *
 * @param archive the .tar.gz
 * @param verdict what the doctor says of it
 */
@SuppressWarnings("ArrayRecordComponent") // It is written out once, and never compared.
public record Snapshot(byte[] archive, int answers, List<String> programs, Verdict verdict) {
  /**
   * Asks all that the read-only commands ask, and checks that the redacted result replays the same.
   */
  public static Snapshot take(Host host, Focus focus) {
    var transcript = new Transcript(host);

    List<String> original = essence(transcript, focus);
    var redactor = new Redactor(transcript);
    Focus redacted = redactor.apply(focus);
    try {
      Capture capture = Recording.of(host.os(), redactor.exchanges());
      redactor.runFile(focus).ifPresent(json -> capture.root.putFile(RunFile.PATH, Bytes.of(json)));
      if (focus.run().isEmpty()) {
        FocusFile.write(redacted)
            .ifPresent(json -> capture.root.putFile(FocusFile.PATH, Bytes.of(json)));
      }
      byte[] archive = CaptureWriter.pack(capture);
      Host replay = CaptureReader.open(archive);
      List<String> replayed = essence(replay, redacted);
      Stream.concat(
              original.stream().filter(line -> !replayed.contains(line)),
              replayed.stream().filter(line -> !original.contains(line)))
          .findFirst()
          .ifPresent(
              line -> {
                throw new Failure(
                    "the capture would not replay as this machine does, so it was not written. It differs in: "
                        + line);
              });
      List<String> programs =
          transcript.exchanges().stream()
              .filter(
                  exchange ->
                      exchange.question().kind() == Question.Kind.RUN
                          && exchange.answer().isKnown())
              .map(exchange -> exchange.question().topic())
              .distinct()
              .toList();
      return new Snapshot(
          archive,
          transcript.exchanges().size(),
          programs,
          Doctor.diagnose(new Machine(replay, redacted), Inquiry.EVERYTHING).verdict());
    } catch (IOException e) {
      throw Failure.of("cannot pack the capture", e);
    }
  }

  /** The host as others will see it in a capture, for reports that are meant to be pasted. */
  public static <T> T readRedacted(Host host, Focus focus, BiFunction<Host, Focus, T> reader) {
    var transcript = new Transcript(host);
    T _ = reader.apply(transcript, focus);
    var redactor = new Redactor(transcript);
    return reader.apply(
        Recording.of(host.os(), redactor.exchanges()).host(), redactor.apply(focus));
  }

  /** What the commands conclude, less the names that redaction changes. */
  private static List<String> essence(Host host, Focus focus) {
    var lines = new ArrayList<String>();
    // A capture made for one project must still answer the commands that take no project.
    for (Focus each : List.of(focus, Focus.NONE)) {
      var machine = new Machine(host, each);
      Diagnosis diagnosis = Doctor.diagnose(machine, Inquiry.EVERYTHING);
      lines.add("verdict " + diagnosis.verdict());
      Stream.concat(diagnosis.findings().stream(), diagnosis.hints().stream())
          .forEach(finding -> lines.add(finding.severity() + " " + finding.id()));
      diagnosis.undecided().forEach(check -> lines.add("undecided " + check.info().id()));
      for (Section section : Examination.of(machine)) {
        section
            .items()
            .forEach(
                item ->
                    lines.add(
                        section.kind()
                            + " "
                            + item.name()
                            + " "
                            + item.state()
                            + " "
                            + item.value()
                                .filter(
                                    value -> value instanceof Number || value instanceof Boolean)
                                .orElse("")));
      }
    }
    GpusJson.of(host, new Inventory(host))
        .toString()
        .lines()
        .filter(line -> !line.matches("\\s*\"(user|program|\\w+_incomplete)\":.*"))
        .forEach(lines::add);
    if (host.os() == Os.LINUX) {
      StorageReadiness storage = StorageReadiness.of(host, List.of());
      storage.checks().forEach(check -> lines.add("storage " + check.key() + " " + check.holds()));
      storage
          .volumes()
          .seen()
          .forEach(
              volume ->
                  lines.add(
                      "volume "
                          + volume.mount().id()
                          + " "
                          + volume.backing()
                          + " "
                          + volume.fastpath()));
    }
    return lines;
  }
}
