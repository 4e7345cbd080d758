package dev.gpuward.survey;

import dev.gpuward.base.Order;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Finding;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.doctor.Verdict;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What changed between two states of a machine.
 *
 * @param newlyChecked the later side's findings, of checks that the earlier side could not decide
 * @param changes the likeliest cause first
 * @param unsure the facts that only one side could read
 */
public record Difference(
    Verdict before,
    Verdict after,
    List<Finding> appeared,
    List<Finding> gone,
    List<Finding> newlyChecked,
    List<Change> changes,
    List<String> unsure) {
  /** {@code explains} holds the ids of new findings that cite this fact. */
  public record Change(
      String subject, String fact, List<String> from, List<String> to, List<String> explains) {}

  /** One side. Both are redacted, so that a capture and the machine that it came from are alike. */
  public record State(List<Section> sections, Diagnosis diagnosis) {
    /** A capture, judged for the software that it was made for. */
    public static State ofCapture(Host capture) {
      return of(capture, ComparedSoftware.namedIn(capture));
    }

    /** A machine, judged for as much of a capture's software as it has. */
    public static State ofMachine(Host host, Host capture) {
      return of(host, ComparedSoftware.foundOn(host, capture));
    }

    boolean has(Finding finding) {
      return diagnosis.findings().stream().anyMatch(own -> own.id().equals(finding.id()));
    }

    boolean couldNotCheck(Finding finding) {
      return diagnosis.undecided().stream()
          .anyMatch(check -> check.info().id().equals(finding.id()));
    }

    private static State of(Host host, Focus software) {
      return Snapshot.readRedacted(
          host,
          software,
          (redacted, focus) -> {
            var machine = new Machine(redacted, focus);
            return new State(Examination.of(machine), Doctor.diagnose(machine, Inquiry.EVERYTHING));
          });
    }
  }

  /**
   * What differs from one day or terminal to the next, and means nothing. Faults in the log show as
   * findings.
   */
  private static final Set<String> NOISE =
      Set.of(
          "log",
          "hardware_log",
          "health_readings",
          "log_read_at_seconds",
          "recent_upgrades",
          "folder",
          "path",
          "card",
          "window_start",
          "memory_bytes",
          "security_context",
          "profile_lines",
          "under_sudo",
          "in_slurm_job",
          "uid",
          "found",
          "python");

  /** What is lower in the stack breaks more, so it comes first. */
  private static final List<String> DEPTH =
      List.of(
          "inventory",
          "machine",
          "driver",
          "gpus",
          "wsl",
          "windows",
          "access",
          "person",
          "environments",
          "torch",
          "software",
          "stacks",
          "frameworks",
          "libraries");

  /**
   * Software that only one capture recorded is not compared. It still counts for that capture's
   * verdict, and the later capture's findings about it are listed, so that a broken program is
   * never called ready.
   */
  public static Difference betweenCaptures(Host earlier, Host later) {
    State after = State.of(later, ComparedSoftware.comparable(later, earlier));
    Difference compared =
        between(State.of(earlier, ComparedSoftware.comparable(earlier, later)), after);
    List<HostPath> unrecorded = ComparedSoftware.unrecorded(earlier, later);
    if (unrecorded.isEmpty()) {
      return compared;
    }
    Diagnosis whole = State.ofCapture(later).diagnosis();
    Stream<Finding> notCompared = whole.findings().stream().filter(finding -> !after.has(finding));
    return new Difference(
        State.ofCapture(earlier).diagnosis().verdict(),
        whole.verdict(),
        compared.appeared,
        compared.gone,
        Stream.concat(compared.newlyChecked.stream(), notCompared).toList(),
        compared.changes,
        Stream.concat(
                unrecorded.stream().map(path -> path.shownOn(later.os())), compared.unsure.stream())
            .toList());
  }

  public static Difference between(State before, State after) {
    List<Finding> appeared = onlyIn(after, before);
    Map<String, Section.Item> earlier = index(before);

    var changes = new ArrayList<Change>();
    var unsure = new ArrayList<String>();
    // A subject that came or went shows in the list of its kind.
    for (Section section :
        after.sections().stream()
            .sorted(
                Order.by(section -> Math.floorMod(DEPTH.indexOf(section.kind()), DEPTH.size() + 1)))
            .toList()) {
      for (Section.Item now : section.items()) {
        Section.Item then = earlier.get(key(section, now));
        if (then == null || values(then).equals(values(now))) {

          continue;
        }
        if (then.why().isPresent() || now.why().isPresent()) {
          unsure.add(key(section, now));
        } else {
          changes.add(
              new Change(
                  subject(section),
                  now.name(),
                  without(values(then), values(now)),
                  without(values(now), values(then)),
                  citing(appeared, now)));
        }
      }
    }
    return new Difference(
        before.diagnosis().verdict(),
        after.diagnosis().verdict(),
        appeared,
        onlyIn(before, after),
        after.diagnosis().findings().stream().filter(before::couldNotCheck).toList(),
        changes.stream().sorted(Order.by(change -> change.explains().isEmpty())).toList(),
        unsure);
  }

  public boolean matters() {
    return !(appeared.isEmpty() && gone.isEmpty() && changes.isEmpty());
  }

  /** A finding is new only if the other side could have found it. */
  private static List<Finding> onlyIn(State one, State other) {
    return one.diagnosis().findings().stream()
        .filter(finding -> !other.has(finding) && !other.couldNotCheck(finding))
        .toList();
  }

  private static List<String> citing(List<Finding> findings, Section.Item item) {
    return findings.stream()
        .filter(
            finding ->
                finding.evidence().stream()
                    .anyMatch(
                        evidence ->
                            evidence.source().equals(item.source())
                                || (item.name().equals(item.name().toUpperCase(Locale.ROOT))
                                    && evidence.text().contains(item.name()))))
        .map(Finding::id)
        .distinct()
        .toList();
  }

  private static Map<String, Section.Item> index(State state) {
    var items = new HashMap<String, Section.Item>();
    state
        .sections()
        .forEach(
            section ->
                section.items().stream()
                    .filter(item -> !NOISE.contains(item.name()))
                    .forEach(item -> items.put(key(section, item), item)));
    return items;
  }

  private static String subject(Section section) {
    return section.name().orElse(section.kind());
  }

  private static String key(Section section, Section.Item item) {
    return subject(section) + ": " + item.name();
  }

  private static List<String> values(Section.Item item) {
    return item.value()
        .map(
            value ->
                value instanceof List<?> list
                    ? list.stream().map(String::valueOf).toList()
                    : List.of(value.toString()))
        .orElse(List.of());
  }

  /** Lists that differ only in their order are shown whole. */
  private static List<String> without(List<String> all, List<String> other) {
    return new HashSet<>(all).equals(new HashSet<>(other))
        ? all
        : all.stream().filter(value -> !other.contains(value)).toList();
  }
}
