package dev.gpuward.host.shell;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Programs;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;

/** A way to start a shell on another machine. A name is always one argument, never shell text. */
public final class Route {
  private static final Duration TRIP_DEADLINE = Duration.ofSeconds(90);

  private final String name;
  private final Map<String, String> environment;
  private final boolean hasOwnEnvironment;
  private final Function<Child.Output, String> complaint;
  private List<List<String>> commands;

  private Route(
      String name,
      List<List<String>> commands,
      Map<String, String> environment,
      boolean hasOwnEnvironment,
      Function<Child.Output, String> complaint) {
    this.name = name;
    this.commands = commands;
    this.environment = environment;
    this.hasOwnEnvironment = hasOwnEnvironment;
    this.complaint = complaint;
  }

  /** There is a connection for each round trip, so it must need no password. */
  public static Route ssh(String destination, Map<String, String> environment) {
    String ssh =
        program("ssh", environment)
            .orElseThrow(() -> new Failure("--ssh needs the program ssh, which is not on PATH"));
    return new Route(
        destination,
        List.of(
            List.of(
                ssh,
                "-T",
                "-o",
                "BatchMode=yes",
                "-o",
                "ConnectTimeout=10",
                checked("--ssh", destination),
                "sh")),
        environment,
        false,
        Route::lastWords);
  }

  /** Through docker or podman, whichever has it. */
  public static Route container(String container, Map<String, String> environment) {
    List<List<String>> commands =
        Stream.of("docker", "podman")
            .flatMap(runtime -> program(runtime, environment).stream())
            .map(runtime -> List.of(runtime, "exec", "-i", checked("--container", container), "sh"))
            .toList();
    if (commands.isEmpty()) {
      throw new Failure("--container needs docker or podman, and neither is on PATH");
    }
    return new Route("the container " + container, commands, environment, true, Route::lastWords);
  }

  /** An empty name means the default distribution. */
  public static Route wsl(String distribution, Map<String, String> inherited) {
    // Only some versions obey WSL_UTF8. Without it, all of them speak UTF-16LE.
    var environment = new HashMap<>(inherited);
    environment.keySet().removeIf("WSL_UTF8"::equalsIgnoreCase);
    String wsl =
        program("wsl.exe", environment)
            .orElseThrow(
                () -> new Failure("--distro needs Windows' wsl.exe, which is not on PATH"));
    var command = new ArrayList<>(List.of(wsl, "--exec", "/bin/sh", "-c", "/bin/sh"));
    if (!distribution.isEmpty()) {
      command.addAll(
          1, List.of("-d", installed(checked("--distro", distribution), wsl, environment)));
    }
    return new Route(
        distribution.isEmpty()
            ? "the default WSL distribution"
            : "the WSL distribution " + distribution,
        List.of(command),
        environment,
        false,
        Route::wslWords);
  }

  /** The list is asked for without its header, which is translated and would pass for a name. */
  private static String installed(
      String distribution, String wsl, Map<String, String> environment) {
    Child.Output list = start(List.of(wsl, "-l", "-q"), environment, new byte[0], "WSL");
    if (list.exit() != 0) {
      throw new Failure("cannot list the WSL distributions: " + wslWords(list));
    }
    List<String> names =
        fromWsl(list.stdout()).lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    return names.stream()
        .filter(distribution::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    "no WSL distribution is called "
                        + distribution
                        + ". "
                        + (names.isEmpty()
                            ? "None is installed."
                            : "Installed: " + Text.and(names) + ".")));
  }

  /** Whether a shell started this way has the variables that programs there have. */
  boolean hasOwnEnvironment() {
    return hasOwnEnvironment;
  }

  /** What a script printed. It has run to its end only if that holds the last words. */
  String run(byte[] script, String lastWords) {
    var complaints = new ArrayList<String>();
    for (List<String> command : commands) {
      Child.Output output = start(command, environment, script, name);
      if (output.stdout().contains(lastWords)) {
        commands = List.of(command);
        return output.stdout();
      }
      complaints.add(complaint.apply(output));
    }
    throw new Failure("cannot reach " + name + ": " + String.join("; ", complaints));
  }

  private static Child.Output start(
      List<String> command, Map<String, String> environment, byte[] input, String name) {
    try {
      return Child.run(Child.program(command, environment), input, TRIP_DEADLINE);
    } catch (IOException e) {
      throw Failure.of("cannot reach " + name, e);
    } catch (TimeoutException e) {
      throw new Failure(
          name + " did not answer within " + TRIP_DEADLINE.toSeconds() + " seconds", e);
    }
  }

  private static String lastWords(Child.Output output) {
    List<String> lines =
        (output.stderr().isBlank() ? output.stdout() : output.stderr()).strip().lines().toList();
    return lines.isEmpty() || output.exit() == 0
        ? "no shell answered (exit status " + output.exit() + ")"
        : lines.getLast();
  }

  /** wsl.exe prints its own messages on stdout; what Linux prints passes through unchanged. */
  private static String wslWords(Child.Output output) {
    String own =
        output.stdout().contains("gpuward-")
            ? ""
            : String.join(" ", Text.words(fromWsl(output.stdout())));
    return own.isEmpty()
        ? lastWords(new Child.Output(output.exit(), "", output.stderr().replace("\0", "")))
        : own;
  }

  private static String fromWsl(String printed) {
    return new String(Bytes.of(printed), UTF_16LE).replace("\ufeff", "");
  }

  private static String checked(String option, String name) {
    if (name.isBlank() || name.startsWith("-")) {
      throw new Failure(option + " needs a name, and \"" + name + "\" is none");
    }
    return name;
  }

  private static Optional<String> program(String name, Map<String, String> environment) {
    return Programs.find(new LiveHost(HostPath.ROOT, environment), name)
        .ifKnown()
        .map(path -> LocalPaths.toLocal(path).toString());
  }

  @Override
  public String toString() {
    return name;
  }
}
