package dev.gpuward.runtime.view;

import dev.gpuward.base.Screen;
import dev.gpuward.host.Os;
import dev.gpuward.runtime.Backend;
import dev.gpuward.runtime.Build;
import dev.gpuward.runtime.BuildFit;
import dev.gpuward.runtime.BuildSelection;
import dev.gpuward.runtime.DetectedGpu;
import dev.gpuward.runtime.GpuEvidence;
import java.util.ArrayList;
import java.util.List;

/** runtime select, for people. */
public final class SelectionText {
  private SelectionText() {}

  public static void print(Screen screen, BuildSelection selection, Os os) {
    Screen.Tone tone =
        selection.chosen().isEmpty()
            ? Screen.Tone.BAD
            : selection.leavesGpuIdle() ? Screen.Tone.WARNING : Screen.Tone.GOOD;
    screen.headline(tone, headline(selection, os)).blank();
    GpuEvidence evidence = selection.evidence();
    for (DetectedGpu gpu : evidence.gpus().seen()) {
      String target =
          gpu.target()
              .ifKnown()
              .map(known -> ": " + known + ", from " + origin(gpu))
              .or(
                  () ->
                      gpu.target().whyUnknown().map(why -> ": target unknown, as " + why.reason()))
              .orElse("");
      screen.span(Screen.Tone.FAINT, "  GPU  ").rest(7, gpu + target);
    }
    if (evidence.gpus().findAny().isAbsent()) {
      screen.prose(2, "No GPU was found.");
    }
    evidence
        .gpus()
        .whyIncomplete()
        .ifPresent(
            why -> screen.prose(2, "There may be GPUs that were not seen: " + why.reason() + "."));
    evidence.notes().forEach(note -> screen.prose(2, "Note: " + note + "."));
    screen.blank();
    selection.candidates().forEach(candidate -> print(screen, selection, candidate));
  }

  /** For stderr, when stdout has only the path: what a script's owner must not miss. */
  public static List<String> warnings(BuildSelection selection, Os os) {
    var lines = new ArrayList<>(selection.evidence().notes());
    if (selection.chosen().isEmpty() || selection.leavesGpuIdle()) {
      lines.add(headline(selection, os));
      for (BuildFit candidate : selection.candidates()) {
        candidate.reasons().forEach(reason -> lines.add(candidate.build().id() + ": " + reason));
      }
    }
    return lines;
  }

  private static String headline(BuildSelection selection, Os os) {
    if (selection.chosen().isEmpty()) {
      return selection.choice().isAuto()
          ? "No build fits this machine."
          : "No build fits your choice of "
              + selection.choice()
              + ", and no other is taken instead.";
    }
    Build build = selection.chosen().get().build();
    String use = "Use " + build.id() + " (" + build.backend() + "): " + build.path().shownOn(os);
    return selection.leavesGpuIdle() ? "warning: no GPU will be used. " + use : use;
  }

  private static void print(Screen screen, BuildSelection selection, BuildFit candidate) {
    Build build = candidate.build();
    boolean isChosen = selection.chosen().filter(candidate::equals).isPresent();
    String state = isChosen ? "chosen" : candidate.fits() ? "fits, but ranks lower" : "rejected";
    String mark = isChosen ? screen.mark("✓", "+") : candidate.fits() ? " " : screen.mark("✗", "x");
    screen
        .span(isChosen ? Screen.Tone.GOOD : Screen.Tone.BAD, "  " + mark + " ")
        .line(build.id() + " (" + build.backend() + ", rank " + build.rank() + "): " + state);
    candidate.reasons().forEach(reason -> screen.prose(6, reason.toString()));
    if (!candidate.fits()) {
      return;
    }
    if (build.backend() != Backend.CPU) {
      coverage(candidate.coverage()).forEach(line -> screen.prose(6, line));
    }
    candidate.unchecked().forEach(what -> screen.prose(6, "not checked: " + what));
  }

  private static List<String> coverage(List<BuildFit.Coverage> gpus) {
    if (gpus.size() > 2 && gpus.stream().allMatch(gpu -> gpu.isCovered().ifKnown().orElse(false))) {
      return List.of("covers all " + gpus.size() + " GPUs");
    }
    return gpus.stream()
        .map(
            entry ->
                entry
                        .isCovered()
                        .map(is -> is ? "covers " : "does not cover ")
                        .ifKnown()
                        .orElse("may cover ")
                    + entry.gpu())
        .toList();
  }

  private static String origin(DetectedGpu gpu) {
    return gpu.target().source().contains("/kfd/") ? "KFD" : gpu.target().source();
  }
}
