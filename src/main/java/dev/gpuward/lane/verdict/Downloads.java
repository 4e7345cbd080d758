package dev.gpuward.lane.verdict;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Inputs;
import dev.gpuward.lane.platform.PlatformFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the artifacts among what a workflow downloaded. */
final class Downloads {
  private Downloads() {}

  static List<Path> artifacts(Path folder, Path output) {
    // The download step makes no folder when no lane uploaded anything.
    if (Files.notExists(folder)) {
      return List.of();
    }
    if (Files.exists(folder.resolve(PlatformFile.NAME))) {
      return List.of(folder);
    }
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .filter(
              child ->
                  Files.isDirectory(child)
                      && !String.valueOf(child.getFileName()).startsWith(".")
                      && !child
                          .toAbsolutePath()
                          .normalize()
                          .equals(output.toAbsolutePath().normalize()))
          .sorted()
          .flatMap(Downloads::nested)
          .toList();
    } catch (NotDirectoryException e) {
      throw new Failure(folder + " is not a folder of artifacts", e);
    } catch (IOException e) {
      throw Failure.of("cannot list " + folder, e);
    }
  }

  /** An upload of several paths keeps their folders, so platform.json may lie deeper. */
  private static Stream<Path> nested(Path artifact) {
    try {
      List<Path> found = Inputs.under(artifact, 4, File.separator + PlatformFile.NAME);
      return found.isEmpty()
          ? Stream.of(artifact)
          : found.stream().map(file -> requireNonNull(file.getParent()));
    } catch (Failure unlistable) {
      return Stream.of(artifact);
    }
  }
}
