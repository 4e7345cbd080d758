package dev.gpuward.runtime.view;

import dev.gpuward.base.Screen;
import dev.gpuward.host.Listing;
import dev.gpuward.runtime.Backend;
import dev.gpuward.runtime.Build;
import dev.gpuward.runtime.Inspection;
import java.util.List;

/** runtime inspect, for people. */
public final class InspectionText {
  private static final int COLUMN = 11;

  private InspectionText() {}

  public static void print(Screen screen, List<Inspection> backends) {
    for (Inspection found : backends) {
      Build build = found.build();
      if (!found.equals(backends.getFirst())) {
        screen.blank();
      }
      String platform =
          found.files().seen().stream()
              .findFirst()
              .map(file -> " for " + file.os() + " on " + file.cpu())
              .orElse("");
      screen.headline(
          Screen.Tone.STRONG,
          build.id()
              + ": a "
              + build.backend()
              + " build"
              + build.abi().map(abi -> " of " + abi).orElse("")
              + platform
              + ".");
      if (build.backend() == Backend.ROCM || !found.compiled().findAny().isAbsent()) {
        row(screen, "Targets", listed(found.compiled()));
      }
      build
          .manifest()
          .targets()
          .ifPresent(stated -> row(screen, "Stated", listed(Listing.of(stated, ""))));
      if (!found.kernels().findAny().isAbsent()) {
        row(screen, "rocBLAS", listed(found.kernels()));
        row(screen, "Usable", listed(found.usable()));
      }
      row(screen, "Needs", listed(found.needs()));
      found
          .obstacles()
          .seen()
          .forEach(obstacle -> row(screen, "Loads", "no: " + obstacle.sentence()));
      if (found.obstacles().seen().isEmpty()) {
        row(
            screen,
            "Loads",
            found
                .obstacles()
                .whyIncomplete()
                .map(why -> "unknown: " + why.reason())
                .orElse("yes: all that it needs is here"));
      }
    }
  }

  private static String listed(Listing<?> items) {
    String seen = String.join(" ", items.map(String::valueOf).seen());
    return items
        .whyIncomplete()
        .map(why -> (seen.isEmpty() ? "unknown: " : seen + ", and perhaps more: ") + why.reason())
        .orElse(seen.isEmpty() ? "none" : seen);
  }

  private static void row(Screen screen, String name, String words) {
    screen
        .span(Screen.Tone.FAINT, "  " + name + " ".repeat(COLUMN - 2 - name.length()))
        .rest(COLUMN, words);
  }
}
