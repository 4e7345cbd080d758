package dev.gpuward.storage.view;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Screen;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.storage.Fastpath;
import dev.gpuward.storage.HipLibrary;
import dev.gpuward.storage.Requirement;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.Volume;
import java.util.stream.Stream;

/** The layout of AMD's ais-check, for the scripts that read it. It has no word for unknown. */
public final class AisCheckText {
  private AisCheckText() {}

  public static String of(Host host, StorageReadiness readiness, boolean verbose) {
    var text = new StringBuilder("\n" + Text.safe(uname(host)) + "\n");
    if (verbose) {
      text.append("\nFound these HIP libraries (some may refer to the same library):\n");
      for (HipLibrary library : readiness.libraries()) {
        text.append(
            "\t"
                + Text.safe(library.path().toString())
                + (library.hasAis().ifKnown().orElse(false)
                    ? " (AIS supported)\n"
                    : " (AIS NOT supported)\n"));
      }
    }
    var table = new Table("MOUNTPOINT", "FSTYPE", "DEVICE", "BACKING", "O_DIRECT", "HIPFILE");
    boolean hasFootnote = false;
    for (Volume volume : readiness.volumes().seen()) {
      boolean starred = volume.fastpath() == Fastpath.NEEDS_RDMA_CARD;
      hasFootnote |= starred;
      table.add(StorageText.cells(volume, starred ? "yes*" : volume.fastpath().toString()));
    }
    var screen = new Screen(Screen.Abilities.PLAIN).blank().line("Mounted volumes:");
    if (readiness.volumes().seen().isEmpty()) {
      screen.line("No block-backed or NFS volumes found.");
    } else {
      table.print(screen);
    }
    if (hasFootnote) {
      screen.line("* Only with a hardware RDMA card, which was not checked.");
    }
    text.append(screen.blank().line("AIS support in:"));
    for (Requirement check : readiness.checks()) {
      text.append(
          "\t"
              + check.title()
              + " ".repeat(24 - check.title().length())
              + (check.isMet() ? ": True\n" : ": False\n"));
    }
    return text.toString();
  }

  private static String uname(Host host) {
    HostPath kernel = HostPath.of("/proc/sys/kernel");
    return "Linux "
        + Stream.of("hostname", "osrelease", "version", "arch")
            .flatMap(name -> host.text(kernel.resolve(name)).ifKnown().stream())
            .collect(joining(" "));
  }
}
