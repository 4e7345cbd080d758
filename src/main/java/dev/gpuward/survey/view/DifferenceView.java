package dev.gpuward.survey.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.Finding;
import dev.gpuward.survey.Difference;

/** A difference as text and as JSON. */
public final class DifferenceView {
  private DifferenceView() {}

  public static JsonObject json(Difference difference) {
    return JsonObject.report()
        .put("differs", difference.matters())
        .put("verdict_before", difference.before())
        .put("verdict_after", difference.after())
        .put("new_findings", difference.appeared().stream().map(Finding::id).toList())
        .put("gone_findings", difference.gone().stream().map(Finding::id).toList())
        .put("newly_checked_findings", difference.newlyChecked().stream().map(Finding::id).toList())
        .put(
            "changes",
            difference.changes().stream()
                .map(
                    change ->
                        new JsonObject()
                            .put("subject", change.subject())
                            .put("fact", change.fact())
                            .put("from", change.from())
                            .put("to", change.to())
                            .put("explains", change.explains()))
                .toList())
        .put("not_compared", difference.unsure());
  }

  public static Screen text(Difference difference, Screen screen) {
    String verdict =
        difference.before() == difference.after()
            ? "is still " + difference.after()
            : "went from " + difference.before() + " to " + difference.after();
    screen.headline(
        Screen.Tone.STRONG,
        difference.matters()
            ? Text.count(difference.changes().size(), "fact")
                + " changed, and the verdict "
                + verdict
                + "."
            : difference.newlyChecked().isEmpty()
                ? "Nothing that matters differs."
                : "Nothing that matters differs in what both sides could check.");
    difference.appeared().forEach(finding -> print(screen, "new " + finding.severity(), finding));
    difference.gone().forEach(finding -> print(screen, "gone", finding));
    difference
        .newlyChecked()
        .forEach(
            finding ->
                print(
                    screen,
                    finding.severity() + " that the earlier side could not check",
                    finding));
    for (Difference.Change change : difference.changes()) {
      screen
          .blank()
          .span(Screen.Tone.STRONG, change.subject() + ": " + change.fact())
          .line(
              change.explains().isEmpty()
                  ? ""
                  : "  (evidence for " + Text.and(change.explains()) + ")");
      change.from().forEach(value -> screen.line("  - " + value));
      change.to().forEach(value -> screen.line("  + " + value));
    }
    if (!difference.unsure().isEmpty()) {
      screen
          .blank()
          .prose(
              0,
              "Not compared, as one side could not read it: "
                  + String.join("; ", difference.unsure().stream().limit(5).toList())
                  + (difference.unsure().size() > 5 ? "; and more." : "."));
    }
    return screen;
  }

  private static void print(Screen screen, String change, Finding finding) {
    screen.prose(2, change + ": " + finding.title() + " [" + finding.id() + "]");
  }
}
