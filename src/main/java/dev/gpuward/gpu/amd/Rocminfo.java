package dev.gpuward.gpu.amd;

import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.machine.Wsl;
import dev.gpuward.os.Child;
import dev.gpuward.software.Rocm;
import dev.gpuward.software.Software;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What ROCm's own runtime sees. Its targets are the effective ones, after any override.
 *
 * @param complaint its last words, if it failed
 */
public record Rocminfo(List<Agent> gpus, Optional<String> complaint) {
  public record Agent(String target, Optional<String> name) {}

  public static Fact<Rocminfo> ask(Host host, Software software, Environment shell) {
    if (host.os() == Os.WINDOWS) {
      return Fact.absent("rocminfo");
    }
    String[] folders =
        Stream.concat(
                software.rocm().map(Rocm::bin).seen().stream(),
                software.torch().map(torch -> torch.prefix().resolve("bin")).seen().stream())
            .map(HostPath::toString)
            .toArray(String[]::new);
    Fact<Rocminfo> report =
        Programs.find(host, "rocminfo", folders).flatMap(host::run).map(Rocminfo::parse);
    // Run without the person's variables, as through sudo or wsl.exe, it may fail for want of them.
    boolean ranBare = shell.variable(Wsl.DETECTION).whyUnknown().isPresent();
    return report.flatMap(
        found ->
            found.listsGpu() || !ranBare
                ? report
                : Fact.unknown(
                    Gap.unavailable(
                        "rocminfo " + found + ", but ran without your shell's variables"),
                    report.source()));
  }

  static Rocminfo parse(Child.Output output) {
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
