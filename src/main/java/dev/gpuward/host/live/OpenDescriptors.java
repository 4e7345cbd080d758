package dev.gpuward.host.live;

import dev.gpuward.host.Answer;
import dev.gpuward.host.Glob;
import dev.gpuward.host.UnknownReason;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the processes that hold a file open, by walking /proc. */
final class OpenDescriptors {
  private final Path proc;
  private final List<String> found = new ArrayList<>();
  private Optional<UnknownReason> why = Optional.empty();

  OpenDescriptors(Path proc) {
    this.proc = proc;
  }

  Answer matching(String targetGlob) throws IOException {
    try (DirectoryStream<Path> processes = Files.newDirectoryStream(proc)) {
      for (Path process : processes) {
        if (Character.isDigit(process.getFileName().toString().charAt(0))) {
          scan(process, Glob.matcher(targetGlob));
        }
      }
    }
    return Answer.partial(found, why);
  }

  private void scan(Path process, Predicate<String> target) {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
      for (Path descriptor : descriptors) {
        if (leadsTo(descriptor, target)) {
          found.add(process.getFileName() + "/" + descriptor.getFileName());
        }
      }
    } catch (AccessDeniedException _) {
      why =
          Optional.of(
              new UnknownReason(UnknownReason.Kind.REFUSED, "not all of them may be looked into"));
    } catch (IOException | DirectoryIteratorException e) {
      // A process that ended meanwhile holds nothing.
      if (Files.exists(process.resolve("fd"))) {
        why = Optional.of(UnknownReason.unavailable(process + "/fd could not be read"));
      }
    }
  }

  private static boolean leadsTo(Path descriptor, Predicate<String> target) throws IOException {
    try {
      return target.test(Files.readSymbolicLink(descriptor).toString());
    } catch (NoSuchFileException | NotLinkException _) {
      return false; // Closed meanwhile.
    }
  }
}
