package dev.gpuward.cli.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Shell;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Finding;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.fix.Action;
import dev.gpuward.doctor.fix.Fixer;
import dev.gpuward.doctor.fix.Planner;
import dev.gpuward.doctor.fix.Records;
import dev.gpuward.doctor.fix.Refusal;
import dev.gpuward.doctor.view.FixText;
import dev.gpuward.host.HostPath;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Shows each change, asks, makes it, looks again, and says what is left. */
final class FixDialogue {
  static final int FAILED = 4;
  static final int DECLINED = 5;

  private final Console console;
  private final boolean dryRun;
  private final boolean agreed;
  private final BufferedReader answers;
  private final List<Finding> mended = new ArrayList<>();

  FixDialogue(Console console, boolean dryRun, boolean agreed) {
    this.console = console;
    this.dryRun = dryRun;
    this.agreed = agreed;
    this.answers = new BufferedReader(new InputStreamReader(console.in(), UTF_8));
  }

  /**
   * If no rules are named, this goes through every finding. The planner is empty if the machine's
   * files cannot be changed from here.
   */
  int mend(
      Diagnosis diagnosis,
      List<RuleInfo> named,
      Optional<Planner> planner,
      Supplier<Diagnosis> lookAgain) {
    List<Finding> findings =
        named.isEmpty()
            ? diagnosis.findings()
            : Stream.concat(diagnosis.findings().stream(), diagnosis.hints().stream())
                .filter(finding -> named.contains(finding.info()))
                .toList();
    if (findings.isEmpty()) {
      print(FixText.nothingToDo(diagnosis, named, console.screen()));
      return Command.FINE;
    }
    long automatic = findings.stream().filter(finding -> !finding.changes().isEmpty()).count();
    print(
        console
            .screen()
            .line(
                automatic == 0
                    ? "gpuward changes nothing here by itself. This is what to do."
                    : "gpuward can mend "
                        + automatic
                        + " of "
                        + Text.count(findings.size(), "finding")
                        + "."));
    var exits = new HashSet<Integer>();
    findings.forEach(finding -> exits.add(mend(finding, planner)));
    if (!mended.isEmpty()) {
      print(FixText.whatIsLeft(mended, lookAgain.get(), console.screen()));
    }
    return exits.contains(FAILED) ? FAILED : exits.contains(DECLINED) ? DECLINED : Command.FINE;
  }

  private int mend(Finding finding, Optional<Planner> planner) {
    if (finding.changes().isEmpty()) {
      print(FixText.byHand(finding, console.screen()));
      return Command.FINE;
    }
    print(FixText.heading(finding, console.screen()));
    try {
      if (planner.isEmpty()) {
        return confirm(
                finding.changes().stream()
                    .flatMap(change -> Planner.outline(change).stream())
                    .toList())
            .orElse(Command.FINE);
      }
      List<Action> actions = planner.get().plan(finding.changes());
      if (actions.isEmpty()) {
        print(
            console.screen().prose(2, "The change has been made already. " + finding.afterwards()));
        return Command.FINE;
      }
      OptionalInt stop = confirm(preview(actions));
      if (stop.isEmpty()) {
        new Fixer(console.environment()).apply(planner.get().root(), finding.id(), actions);
        mended.add(finding);
        HostPath root = planner.get().root();
        print(
            console
                .screen()
                .line(
                    "  Done. `gpuward fix --undo"
                        + (root.isRoot() ? "" : " --root " + Shell.quote(root))
                        + "` takes it back."));
      }
      return stop.orElse(Command.FINE);
    } catch (Refusal refusal) {
      console.tell(String.valueOf(refusal.getMessage()));
      print(FixText.steps(finding, console.screen()));
      return FAILED;
    }
  }

  int undo(HostPath root, List<RuleInfo> named) {
    Optional<Records.Applied> last =
        new Records(console.environment())
            .last(
                applied ->
                    applied.root().equals(root)
                        && (named.isEmpty()
                            || named.stream().anyMatch(entry -> entry.id().equals(applied.id()))));
    if (last.isEmpty()) {
      print(console.screen().line("There is no fix to take back."));
      return Command.FINE;
    }
    try {
      List<Action> actions = Fixer.reversal(last.get());
      print(console.screen().line("Taking back the fix of " + last.get().id() + ".").blank());
      OptionalInt stop = confirm(preview(actions));
      if (stop.isEmpty()) {
        new Fixer(console.environment()).undo(last.get());
        print(console.screen().line("  Done."));
      }
      return stop.orElse(Command.FINE);
    } catch (Refusal refusal) {
      console.tell(String.valueOf(refusal.getMessage()));
      return FAILED;
    }
  }

  private static List<String> preview(List<Action> actions) {
    return actions.stream().flatMap(action -> action.preview().stream()).toList();
  }

  /** Shows a change. Empty if it is to be made; else the exit code of leaving it. */
  private OptionalInt confirm(List<String> preview) {
    Screen screen =
        console
            .screen()
            .line(dryRun ? "  The change, which a dry run does not make:" : "  The change:");
    preview.forEach(line -> screen.line("      " + line));
    print(screen);
    if (dryRun || agreed) {
      return dryRun ? OptionalInt.of(Command.FINE) : OptionalInt.empty();
    }
    if (!console.interactive()) {
      console.tell("nothing was changed: with no terminal to ask on, fix needs --yes");
      return OptionalInt.of(DECLINED);
    }
    console.err().print("  Make it? [y/N] ");
    try {
      return Objects.requireNonNullElse(answers.readLine(), "").strip().matches("(?i)y|yes")
          ? OptionalInt.empty()
          : OptionalInt.of(DECLINED);
    } catch (IOException e) {
      throw Failure.of("cannot read the answer", e);
    }
  }

  private void print(Screen screen) {
    console.out().print(screen);
  }
}
