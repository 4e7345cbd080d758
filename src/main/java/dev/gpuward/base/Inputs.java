package dev.gpuward.base;

import static dev.gpuward.base.Sizes.MIB;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Small files that are read whole. */
public final class Inputs {
  private Inputs() {}

  public static byte[] bytes(Path file, long largest) {
    try {
      refuseLarger(file, largest);
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw Failure.of("cannot read " + file, e);
    }
  }

  /** UTF-8 of 4 MiB at most. A byte-order mark and line ends are left as they are. */
  public static String text(Path file) {
    try {
      refuseLarger(file, 4 * MIB);
      return Files.readString(file);
    } catch (CharacterCodingException _) {
      throw new FileFailure(file, 0, "is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw Failure.of("cannot read " + file, e);
    }
  }

  /** The files with one of these endings, down to that depth, in order of name. */
  public static List<Path> under(Path folder, int depth, String... endings) {
    try (Stream<Path> all = Files.walk(folder.resolve("."), depth)) {
      return all.filter(
              file ->
                  Stream.of(endings).anyMatch(file.toString().toLowerCase(Locale.ROOT)::endsWith))
          .filter(Files::isRegularFile)
          .map(file -> folder.resolve(folder.resolve(".").relativize(file).normalize()))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw Failure.of("cannot list " + folder, e);
    } catch (UncheckedIOException e) {
      throw Failure.of("cannot list " + folder, requireNonNull(e.getCause()));
    }
  }

  private static void refuseLarger(Path file, long largest) throws IOException {
    if (Files.size(file) > largest) {
      throw new FileFailure(file, 0, "is larger than " + Sizes.format(largest));
    }
  }
}
