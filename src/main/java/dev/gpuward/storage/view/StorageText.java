package dev.gpuward.storage.view;

import dev.gpuward.base.Screen;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.storage.Fastpath;
import dev.gpuward.storage.HipLibrary;
import dev.gpuward.storage.Layer;
import dev.gpuward.storage.Requirement;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.Volume;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** gpuward storage, for people. */
public final class StorageText {
  private final StorageReadiness readiness;
  private final Screen screen;

  public StorageText(StorageReadiness readiness, Screen screen) {
    this.readiness = readiness;
    this.screen = screen;
  }

  public void print(boolean verbose) {
    screen.headline(readiness.isReady() ? Screen.Tone.GOOD : Screen.Tone.BAD, headline()).blank();
    readiness.checks().forEach(this::check);
    screen.blank();
    if (!readiness.volumes().seen().isEmpty()) {
      var table =
          new Table("MOUNTPOINT", "FSTYPE", "DEVICE", "BACKING", "O_DIRECT", "HIPFILE", "WHY");
      readiness
          .volumes()
          .seen()
          .forEach(
              volume ->
                  table.add(cells(volume, volume.fastpath().toString(), volume.allowance().why())));
      table.print(screen);
      screen.blank();
    }
    readiness
        .volumes()
        .whyIncomplete()
        .ifPresent(cause -> screen.prose(0, "There may be more volumes: " + cause.reason() + "."));
    readiness.places().stream()
        .filter(place -> !place.path().equals(place.volume().mount().point()))
        .forEach(
            place -> screen.line(place.path() + " is on " + place.volume().mount().point() + "."));
    if (!readiness.elsewhere().isEmpty()) {
      screen.prose(0, "Volumes that qualify: " + Text.and(readiness.elsewhere()) + ".");
    }
    if (verbose) {
      details();
    }
    screen.prose(
        0,
        "Not checked: the PCIe path between each disk and the GPU, which the driver may refuse.");
  }

  /** The first five columns, and then the given cells. */
  static List<String> cells(Volume volume, String... rest) {
    String probe =
        volume.directIo().ifKnown().map(opens -> opens ? "yes" : "no").orElse("unverified");
    String mode =
        volume
            .dataMode()
            .map(name -> " (" + (name.equals("none") ? "no journal" : name) + ")")
            .orElse("");
    return Stream.concat(
            Stream.of(
                volume.mount().point().toString(),
                volume.mount().type() + mode,
                volume.device(),
                volume.backing(),
                probe),
            Stream.of(rest))
        .toList();
  }

  private String headline() {
    if (readiness.isReady()) {
      String volumes = readiness.checks().getLast().evidence();
      return readiness.warnings().isEmpty()
          ? "hipFile can use its fastpath on " + volumes + "."
          : "hipFile's checks pass on "
              + volumes
              + ", but see the "
              + (readiness.warnings().size() == 1 ? "warning." : "warnings.");
    }
    long failed =
        readiness.checks().stream()
            .filter(check -> check.holds().isPresent() && !check.isMet())
            .count();
    return failed > 0
        ? "hipFile cannot use its fastpath: " + Text.count(failed, "check") + " failed."
        : "It is not known whether hipFile can use its fastpath.";
  }

  private void check(Requirement check) {
    screen
        .span(
            check.isMet() ? Screen.Tone.GOOD : Screen.Tone.BAD,
            "  " + check.holds().map(this::mark).orElse("?"))
        .span(Screen.Tone.PLAIN, " " + check.title() + " ".repeat(24 - check.title().length()))
        .rest(28, check.evidence());
    check.remedy().ifPresent(remedy -> screen.prose(28, remedy));
  }

  private String mark(boolean good) {
    return good ? screen.mark("✓", "+") : screen.mark("✗", "x");
  }

  private void details() {
    for (Volume volume : readiness.volumes().seen()) {
      screen.line(volume.mount().point() + " (" + volume.mount().type() + ")");
      tree(volume.devices(), "", new HashSet<>());
    }
    screen
        .blank()
        .line(readiness.libraries().isEmpty() ? "No HIP library was found." : "HIP libraries:");
    for (HipLibrary library : readiness.libraries()) {
      Fact<Boolean> ais = library.hasAis();
      screen.line(
          "  "
              + ais.ifKnown().map(this::mark).orElse("?")
              + " "
              + library.path()
              + ": "
              + ais.whyUnknown().map(UnknownReason::reason).orElse(ais.source()));
    }
    screen.blank();
  }

  /** A device that several layers share is opened once. */
  private void tree(List<Layer> layers, String margin, Set<String> drawn) {
    for (int i = 0; i < layers.size(); i++) {
      Layer layer = layers.get(i);
      boolean isLast = i == layers.size() - 1;
      Fastpath own = layer.own().fastpath();
      screen.span(
          Screen.Tone.PLAIN,
          margin
              + (isLast ? screen.mark("└─ ", "`- ") : screen.mark("├─ ", "|- "))
              + layer.name()
              + "  "
              + (layer.backing() + " " + layer.detail()).strip());
      if (own != Fastpath.YES) {
        screen.span(
            Screen.Tone.BAD,
            "  " + (own == Fastpath.NO ? mark(false) : "?") + " " + layer.own().why());
      }
      screen.blank();
      if (drawn.add(layer.name())) {
        tree(layer.below(), margin + (isLast ? "   " : screen.mark("│  ", "|  ")), drawn);
      }
    }
  }
}
