package dev.gpuward.doctor.view;

import dev.gpuward.base.Screen;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.machine.Machine;
import java.util.Optional;

/** A diagnosis to paste into an issue. All that came from the machine stays within code fences. */
public final class DiagnosisMarkdown {
  private DiagnosisMarkdown() {}

  public static String of(
      Machine machine, Diagnosis diagnosis, String version, Optional<String> note) {
    var brief = new Screen(Screen.Abilities.PLAIN);
    new DiagnosisText(brief, false, Optional.empty()).print(machine, diagnosis);
    note.ifPresent(text -> brief.prose(0, text));
    var details = new Screen(Screen.Abilities.PLAIN);
    new DiagnosisText(details, true, Optional.empty()).printDetails(diagnosis);
    return "### gpuward "
        + version
        + ": "
        + diagnosis.verdict()
        + "\n\n"
        + fenced(brief)
        + "\n<details><summary>Hints and every check</summary>\n\n"
        + fenced(details)
        + "\n</details>\n";
  }

  private static String fenced(Screen screen) {
    String text = screen.toString().strip();
    String fence = "```";
    while (text.contains(fence)) {
      fence += "`";
    }
    return fence + "text\n" + text + "\n" + fence + "\n";
  }
}
