package dev.gpuward.doctor.fix;

import dev.gpuward.base.Shell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One exact change, ready to be made. */
public sealed interface Action {
  /** What a person is shown before they agree. */
  List<String> preview();

  /** A program that needs root. */
  record Run(List<String> command, List<String> undo) implements Action {
    @Override
    public List<String> preview() {
      return List.of(Shell.line(command));
    }
  }

  /** A file's new content. {@code before} is empty for a file that does not exist yet. */
  record Rewrite(Path file, Optional<String> before, String after) implements Action {
    /** The lines that go and come, as in a diff. */
    @Override
    public List<String> preview() {
      var gone = new ArrayList<>(before.orElse("").lines().toList());
      List<String> come = after.lines().filter(line -> !gone.remove(line)).toList();
      return Stream.of(
              Stream.of(file + ":"),
              gone.stream().map(line -> "- " + line),
              come.stream().map(line -> "+ " + line))
          .flatMap(lines -> lines)
          .toList();
    }
  }
}
