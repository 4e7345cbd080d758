package dev.gpuward.doctor.view;

import dev.gpuward.base.Screen;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Finding;
import dev.gpuward.doctor.RuleInfo;
import java.util.List;
import java.util.Optional;

/** What fix says around its changes. */
public final class FixText {
  private FixText() {}

  public static Screen heading(Finding finding, Screen screen) {
    text(screen).printEvidence(finding);
    return screen;
  }

  public static Screen steps(Finding finding, Screen screen) {
    text(screen).printRemedy(finding);
    return screen;
  }

  public static Screen byHand(Finding finding, Screen screen) {
    return steps(finding, heading(finding, screen));
  }

  public static Screen nothingToDo(Diagnosis diagnosis, List<RuleInfo> named, Screen screen) {
    if (named.isEmpty()) {
      return screen.line("There is no finding to fix.").prose(0, diagnosis.summary());
    }
    for (Diagnosis.Outcome check :
        diagnosis.checks().stream().filter(check -> named.contains(check.info())).toList()) {
      String why =
          check
              .undecided()
              .map(cause -> "could not be checked: " + cause.reason())
              .orElse(
                  check.holds()
                      ? "follows from another finding, which `gpuward` shows"
                      : "does not hold on this machine");
      screen
          .line("Nothing to change: " + check.info().id() + " " + why + ".")
          .prose(2, "Where it holds: " + check.info().advice());
    }
    return screen;
  }

  /** A new variable takes a new shell, so its finding stands until then. */
  public static Screen whatIsLeft(List<Finding> mended, Diagnosis now, Screen screen) {
    screen
        .blank()
        .line(
            now.findings().isEmpty()
                ? "Nothing is left to mend. " + now.summary()
                : "What is left:");
    for (Finding left : now.findings()) {
      boolean awaitsRestart = mended.stream().anyMatch(done -> done.id().equals(left.id()));
      screen.prose(
          2,
          awaitsRestart
              ? "The fix of " + left.id() + " is made, and not yet in effect. " + left.afterwards()
              : left.title() + " [" + left.id() + "]. " + left.steps().getFirst().text());
      (awaitsRestart ? List.<String>of() : left.steps().getFirst().commands())
          .forEach(command -> screen.line("      " + command));
    }
    return screen;
  }

  private static DiagnosisText text(Screen screen) {
    return new DiagnosisText(screen, false, Optional.empty());
  }
}
