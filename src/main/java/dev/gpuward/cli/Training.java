package dev.gpuward.cli;

import dev.gpuward.base.Text;
import dev.gpuward.os.Terminal;
import dev.gpuward.survey.sample.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Runs the common commands once while the image is built, so that its start-up cache holds their
 * code.
 */
public final class Training {
  private Training() {}

  public static void main(String[] words) throws IOException {
    Console console = Console.system();
    Path folder = Files.createTempDirectory("gpuward-training");
    Path capture = folder.resolve("capture.tar.gz");
    var lines =
        new ArrayList<>(
            List.of(
                "--version",
                "--help",
                "doctor --help",
                "gpus --root " + folder,
                "doctor --root " + folder));
    for (String command : List.of("doctor", "gpus", "examine")) {
      Samples.NAMES.forEach(
          sample ->
              lines.addAll(
                  List.of(command + " --demo " + sample, command + " --json --demo " + sample)));
      lines.add(command);
    }
    lines.addAll(
        List.of("capture --demo healthy -o " + capture, "doctor --json --from " + capture));
    lines.forEach(line -> Main.run(Text.words(line), console));
    OptionalInt _ = Terminal.columns();
    Files.deleteIfExists(capture);
    Files.delete(folder);
  }
}
