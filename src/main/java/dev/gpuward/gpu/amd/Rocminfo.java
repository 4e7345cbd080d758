package dev.gpuward.gpu.amd;

import dev.gpuward.base.Text;
import dev.gpuward.os.Child;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What ROCm's own runtime sees. Its targets are the effective ones, after any override.
 *
 * @param complaint its last words, if it failed
 */
public record Rocminfo(List<Agent> gpus, Optional<String> complaint) {
  public record Agent(String target, Optional<String> name) {}

  public static Rocminfo parse(Child.Output output) {
    var gpus = new ArrayList<Agent>();
    for (String block : output.stdout().split("(?m)^\\s*Agent \\d+", -1)) {
      if (field(block, "Device Type").filter("GPU"::equals).isPresent()) {
        gpus.add(new Agent(field(block, "Name").orElse("?"), field(block, "Marketing Name")));
      }
    }
    if (output.exit() == 0) {
      return new Rocminfo(gpus, Optional.empty());
    }
    List<String> lines =
        (output.stdout() + "\n" + output.stderr())
            .replaceAll("\033\\[[0-9;]*m", "")
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .toList();
    return new Rocminfo(
        List.of(), Optional.of(lines.isEmpty() ? "exit status " + output.exit() : lines.getLast()));
  }

  /** The first of that name: an agent's instruction sets have names too. */
  private static Optional<String> field(String block, String name) {
    return block
        .lines()
        .map(String::strip)
        .filter(line -> line.startsWith(name + ":"))
        .findFirst()
        .map(line -> line.substring(name.length() + 1).strip())
        .filter(value -> !value.isEmpty());
  }

  public boolean listsGpu() {
    return !gpus.isEmpty();
  }

  @Override
  public String toString() {
    return complaint
        .map(words -> "fails with \"" + words + "\"")
        .orElse(
            listsGpu()
                ? "lists " + Text.and(gpus.stream().map(Agent::target).toList())
                : "lists no GPU");
  }
}
