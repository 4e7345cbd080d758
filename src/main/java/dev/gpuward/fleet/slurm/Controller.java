package dev.gpuward.fleet.slurm;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Programs;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Slurm's controller, reached through its own programs. */
public final class Controller {
  /** Two calls and the checks must fit in the minute that slurmd allows. */
  private static final Duration DEADLINE = Duration.ofSeconds(15);

  private final Map<String, String> environment;

  public Controller(Map<String, String> inherited) {
    environment = new HashMap<>(inherited);
    // These would narrow sinfo's answer, or change its form.
    environment.keySet().removeIf(name -> name.startsWith("SINFO_"));
  }

  public Drain.Standing standing(NodeName node) {
    // A node has a line for each partition that it is in.
    List<String> lines =
        run("sinfo", List.of("-a", "-h", "-N", "-n", node.text(), "-o", "%t %E"))
            .lines()
            .filter(line -> !line.isBlank())
            .distinct()
            .toList();
    if (lines.size() != 1) {
      throw new Failure(
          lines.isEmpty()
              ? "Slurm has no node " + node + " in any partition. Name it with --node."
              : "sinfo's answer for " + node + " is unclear: " + String.join(" / ", lines));
    }
    return Drain.Standing.parse(lines.getFirst());
  }

  public void update(NodeName node, List<String> settings) {
    run(
        "scontrol",
        Stream.concat(Stream.of("update", "NodeName=" + node), settings.stream()).toList());
  }

  private String run(String name, List<String> arguments) {
    // slurmd gives its health check no PATH.
    HostPath program =
        Programs.find(new LiveHost(HostPath.ROOT, environment), name, "/usr/local/bin", "/usr/bin")
            .ifKnown()
            .orElseThrow(() -> new Failure("Slurm's " + name + " is not on PATH"));
    List<String> command =
        Stream.concat(Stream.of(program.toString()), arguments.stream()).toList();
    try {
      Child.Output output = Child.run(Child.program(command, environment), new byte[0], DEADLINE);
      if (output.exit() != 0) {
        throw new Failure(name + " failed: " + String.join(" ", Text.words(output.stderr())));
      }
      return output.stdout();
    } catch (IOException e) {
      throw Failure.of("cannot run " + program, e);
    } catch (TimeoutException e) {
      throw new Failure(name + " has not answered in " + DEADLINE.toSeconds() + " s", e);
    }
  }
}
