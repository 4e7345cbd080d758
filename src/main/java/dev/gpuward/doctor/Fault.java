package dev.gpuward.doctor;

import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a rule found: the evidence, and the steps that mend it. A rule builds it and lets go. */
public final class Fault {
  public record Evidence(String text, String source) {}

  /** A sentence, and the commands that do what it says. */
  public record Step(String text, List<String> commands) {}

  private final Severity severity;
  private final String title;
  private final List<Evidence> evidence = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<Change> changes = new ArrayList<>();
  private String afterwards = "Then run gpuward once more.";
  private Optional<String> application = Optional.empty();

  public Fault(Severity severity, String title) {
    this.severity = severity;
    this.title = title;
  }

  public static Fault error(String title) {
    return new Fault(Severity.ERROR, title);
  }

  public static Fault warning(String title) {
    return new Fault(Severity.WARNING, title);
  }

  public static Fault hint(String title) {
    return new Fault(Severity.HINT, title);
  }

  public Fault because(String text, Fact<?> fact) {
    return because(text, fact.source());
  }

  public Fault because(String text, Listing<?> listing) {
    return because(text, listing.source());
  }

  public Fault because(String text, HostPath path) {
    return because(text, path.toString());
  }

  public Fault because(String text, String source) {
    evidence.add(new Evidence(text, source));
    return this;
  }

  /** The last few of some log lines. */
  public Fault quoting(Listing<String> lines) {
    List<String> all = lines.seen();
    all.subList(Math.max(0, all.size() - 3), all.size())
        .forEach(line -> because("\"" + line + "\"", lines));
    return this;
  }

  public Fault remedy(String text, String... commands) {
    return remedy(text, List.of(commands));
  }

  /** Empty commands are left out, as those of a tool that this machine lacks. */
  public Fault remedy(String text, List<String> commands) {
    steps.add(
        new Step(
            commands.stream().allMatch(String::isEmpty) ? text.replaceFirst(":$", ".") : text,
            commands.stream().filter(command -> !command.isEmpty()).toList()));
    return this;
  }

  public Fault remedy(Step step) {
    return remedy(step.text(), step.commands());
  }

  /** What is left to do after the steps, such as "reboot". */
  public Fault then(String action) {
    afterwards = "Then " + action + ", and run gpuward once more.";
    return this;
  }

  /** What {@code gpuward fix} may do in place of the steps. */
  public Fault automatically(List<Change> safeChanges) {
    changes.addAll(safeChanges);
    return this;
  }

  /** A hint that becomes a warning when the user's symptom names this application. */
  public Fault concerning(String name) {
    application = Optional.of(name);
    return this;
  }

  /** This as a rule's whole result. */
  public List<Fault> found() {
    return List.of(this);
  }

  Severity severity(String symptom) {
    boolean named =
        application
            .filter(
                name -> symptom.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT)))
            .isPresent();
    return named ? Severity.WARNING : severity;
  }

  Finding asFinding(RuleInfo info, Severity weighed, Machine machine) {
    // A job must not change a node that others share.
    boolean mayChange =
        weighed != Severity.HINT
            && !machine.session().isInSlurmJob()
            && machine.focus().process().isEmpty();
    List<Evidence> shown =
        evidence.stream()
            .map(
                item ->
                    machine.isOn(Platform.WINDOWS) && item.source().startsWith("/")
                        ? new Evidence(item.text(), HostPath.of(item.source()).forWindows())
                        : item)
            .toList();
    return new Finding(
        info,
        weighed,
        title,
        shown,
        List.copyOf(steps),
        afterwards,
        mayChange ? List.copyOf(changes) : List.of());
  }
}
