package dev.gpuward.launch;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.os.Self;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What this process was started with, before a shell and the JVM changed it. The command gets it
 * back exactly. Text is {@link Bytes} text.
 *
 * @param ignored the mask of ignored signals
 * @param blocked the mask of blocked signals
 */
public record InheritedState(
    List<String> arguments,
    List<String> environment,
    Set<Integer> descriptors,
    long ignored,
    long blocked) {
  /** The launcher passes its own environment in numbered pieces, in base64. */
  private static final String PIECE = "GPUWARD_ENVIRON_";

  /** Call it before anything is opened. */
  public static InheritedState read() {
    try {
      var pieces = new StringBuilder();
      for (int i = 1; System.getenv(PIECE + i) != null; i++) {
        pieces.append(System.getenv(PIECE + i));
      }
      boolean isLaunched = System.getProperty("gpuward.ignored") != null;
      return new InheritedState(
          entries(Files.readAllBytes(Path.of("/proc/self/cmdline"))),
          entries(
              isLaunched
                  ? Base64.getDecoder().decode(pieces.toString())
                  : Files.readAllBytes(Path.of("/proc/self/environ"))),
          inherited(),
          mask("gpuward.ignored"),
          mask("gpuward.blocked"));
    } catch (IOException e) {
      throw Failure.of("cannot read /proc/self", e);
    }
  }

  /** The last words of the command line, which Java decoded with loss. */
  public List<String> lastArguments(int count) {
    return arguments.subList(arguments.size() - count, arguments.size());
  }

  /**
   * Closes our copies of the command's descriptors. Otherwise a reader at the other end of a pipe
   * would not see the command close it.
   */
  public void releaseDescriptors() throws IOException {
    for (int descriptor : descriptors) {
      if (descriptor != 2) {
        Self.redirectToNull(descriptor);
      }
    }
  }

  /** With these variables set, in place of any of their names. */
  public InheritedState with(Map<String, String> variables) {
    return new InheritedState(
        arguments,
        Stream.concat(
                environment.stream()
                    .filter(entry -> !variables.containsKey(Text.split(entry, '=').getFirst())),
                variables.entrySet().stream()
                    .map(variable -> variable.getKey() + "=" + variable.getValue()))
            .toList(),
        descriptors,
        ignored,
        blocked);
  }

  public Optional<String> variable(String name) {
    return environment.stream()
        .filter(entry -> entry.startsWith(name + "="))
        .findFirst()
        .map(entry -> entry.substring(name.length() + 1));
  }

  private static List<String> entries(byte[] block) {
    List<String> pieces = Text.split(Bytes.toText(block), '\0');
    return pieces.subList(0, pieces.size() - 1);
  }

  private static long mask(String property) {
    return Numbers.hex(System.getProperty(property, "")).orElse(0L);
  }

  /**
   * The open descriptors, without those that the JVM opened. Its own threads open files for a
   * moment at any time, and mark them to be closed on exec, which no inherited one can be. The
   * files of its classes lack that mark, and are known by their paths.
   */
  private static Set<Integer> inherited() throws IOException {
    var own = new HashSet<Path>();
    own.add(Path.of(System.getProperty("java.home"), "lib", "modules").toRealPath());
    for (String jar : Text.split(System.getProperty("java.class.path"), ':')) {
      // The image's class path is empty, and as a path that would name the current folder.
      if (!jar.isEmpty()) {
        own.add(new File(jar).getCanonicalFile().toPath());
      }
    }
    var inherited = new TreeSet<Integer>();
    for (int number : Self.descriptors()) {
      Path link = Path.of("/proc/self/fd/" + number);
      if (Self.isInheritable(number) && !own.contains(Files.readSymbolicLink(link))) {
        inherited.add(number);
      }
    }
    return inherited;
  }
}
