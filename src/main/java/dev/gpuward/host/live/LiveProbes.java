package dev.gpuward.host.live;

import static java.util.Objects.requireNonNull;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.host.Answer;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.os.Child;
import dev.gpuward.os.HipLookup;
import dev.gpuward.os.JavaChild;
import dev.gpuward.os.SystemError;
import dev.gpuward.os.UnnamedFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Answers the questions that must be tried out: O_DIRECT, and what a HIP library provides. */
final class LiveProbes {
  private static final Duration UNNAMED_FILE_DEADLINE = Duration.ofSeconds(8);
  private static final int MOST_ENTRIES = 500;

  private final Map<String, String> environment;

  LiveProbes(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Opening a file that is there needs no write access, and works on a frozen file system. */
  Answer directIo(HostPath place) {
    Path local = LocalPaths.toLocal(place);
    try {
      Object device = Files.getAttribute(local, "unix:dev");
      boolean mayCreate = Files.isDirectory(local) && Files.isWritable(local);
      // An unnamed file costs a child process, so it is worth looking deeper first.
      Optional<Boolean> opens = openExisting(local, device, mayCreate ? 2 : 1);
      if (opens.isPresent()) {
        return Answer.of(opens.get());
      }
      String errno =
          mayCreate
              ? java(
                      UnnamedFile.class,
                      List.of(HexFormat.of().formatHex(Bytes.of(place.toString()))),
                      UNNAMED_FILE_DEADLINE)
                  .stdout()
                  .strip()
              : "";
      return switch (errno) {
        case "0" -> Answer.of(true);
        case "22" -> Answer.of(false); // EINVAL
        default ->
            Answer.unknown(
                UnknownReason.unavailable("this user can open no file directly in " + place));
      };
    } catch (TimeoutException _) {
      return Answer.unknown(UnknownReason.timedOut(place));
    } catch (IOException e) {
      return LiveFiles.failed(place.toString(), e);
    }
  }

  private static Optional<Boolean> openExisting(Path path, Object device, int depth) {
    try {
      Map<String, Object> node =
          Files.readAttributes(
              path, "unix:dev,isRegularFile,isDirectory", LinkOption.NOFOLLOW_LINKS);
      if (!device.equals(node.get("dev"))) {
        return Optional.empty();
      }
      if (Objects.equals(node.get("isRegularFile"), true)) {
        FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS, direct())
            .close();
        return Optional.of(true);
      }
      return depth > 0 && Objects.equals(node.get("isDirectory"), true)
          ? openWithin(path, device, depth - 1)
          : Optional.empty();
    } catch (IOException e) {
      return SystemError.is(e, SystemError.INVALID_ARGUMENT)
          ? Optional.of(false)
          : Optional.empty();
    } catch (DirectoryIteratorException | UnsupportedOperationException _) {
      return Optional.empty();
    }
  }

  private static Optional<Boolean> openWithin(Path folder, Object device, int depth)
      throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      Iterator<Path> each = entries.iterator();
      Optional<Boolean> opens = Optional.empty();
      for (int seen = 0; opens.isEmpty() && seen < MOST_ENTRIES && each.hasNext(); seen++) {
        opens = openExisting(each.next(), device, depth);
      }
      return opens;
    }
  }

  /** By name, since javac's warning about com.sun classes cannot be switched off. */
  private static OpenOption direct() {
    try {
      return (OpenOption)
          requireNonNull(
              Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this Java lacks the module jdk.unsupported", e);
    }
  }

  Answer exports(HostPath library, List<String> names, Duration deadline) {
    try {
      Child.Output output =
          java(
              HipLookup.class,
              Stream.concat(Stream.of(library.toString()), names.stream()).toList(),
              deadline);
      return output
          .stdout()
          .lines()
          .filter(line -> line.startsWith(HipLookup.MARK))
          .findFirst()
          .map(line -> Answer.ofAll(Text.words(line.substring(HipLookup.MARK.length()))))
          .orElseGet(
              () ->
                  Answer.unknown(
                      UnknownReason.unavailable(
                          "loading it gave no answer: "
                              + output
                                  .stderr()
                                  .lines()
                                  .findFirst()
                                  .orElse("exit status " + output.exit()))));
    } catch (TimeoutException _) {
      return Answer.unknown(UnknownReason.timedOut(library));
    } catch (IOException e) {
      return Answer.unknown(
          UnknownReason.unavailable("it could not be loaded: " + Failure.reason(e)));
    }
  }

  private Child.Output java(Class<?> program, List<String> arguments, Duration deadline)
      throws IOException, TimeoutException {
    // The launcher names its start-up cache.
    List<String> command =
        JavaChild.command(
            program,
            arguments,
            "-XX:+SuppressFatalErrorMessage",
            System.getProperty("gpuward.cache", "-Xshare:auto"));
    return Child.run(JavaChild.program(command, environment), new byte[0], deadline);
  }
}
