package dev.gpuward.cli.machine;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.fleet.Policy;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.machine.Demands;
import dev.gpuward.machine.Focus;
import java.util.Optional;

/** The options with which people say which project, Python and GPU they mean. */
public final class FocusOptions {
  private FocusOptions() {}

  static void describeFolder(Syntax syntax) {
    syntax.parameters(
        "DIR", "0..1", "A project or an application, whose Python or libraries are meant.");
  }

  static void describe(Syntax syntax) {
    syntax
        .option("--python", "PATH", "The Python whose torch is meant, or its environment.")
        .option(
            "--gpu", "SELECTOR", "The GPU that is meant: a PCI address, cardN or a gfx target.");
  }

  public static void describeDemands(Syntax syntax) {
    syntax
        .option("--expect-gpus", "N", "How many GPUs there should be.")
        .option(
            "--since", "DURATION", "Forget hangs that passed longer ago than this, such as 1h.");
  }

  public static Demands demands(Arguments arguments) {
    return new Demands(
        arguments.value("--expect-gpus").map(text -> Policy.gpuCount("--expect-gpus", text)),
        arguments.value("--since").map(text -> Durations.parse("--since", text)),
        false);
  }

  /** The paths are the examined machine's. */
  static Focus of(Arguments arguments, Optional<String> folder, Host host) {
    return new Focus(
        folder.map(typed -> path(typed, host)),
        arguments.value("--python").map(typed -> python(typed, host)),
        arguments.value("--gpu"));
  }

  static Focus of(Arguments arguments, Host host) {
    return of(arguments, arguments.parameters().stream().findFirst(), host);
  }

  /** A bare name is looked for in the current folder, and then on PATH. */
  static HostPath program(String typed, Host host) {
    HostPath here = path(typed, host);
    return typed.contains("/") || !host.stat(here).isAbsent()
        ? here
        : Programs.find(host, typed).seen().orElse(here);
  }

  private static HostPath python(String typed, Host host) {
    return typed.startsWith("python") && !typed.contains("/")
        ? Programs.find(host, typed).seen().orElseGet(() -> path(typed, host))
        : path(typed, host);
  }

  private static HostPath path(String typed, Host host) {
    if (typed.isEmpty()) {
      throw new Failure("an empty path was given");
    }
    boolean inHome = typed.equals("~") || typed.startsWith("~/");
    String relative =
        (host.os() == Os.WINDOWS ? typed.replace('\\', '/') : typed).substring(inHome ? 1 : 0);
    return HostPath.parse(typed)
        .or(
            () ->
                host.variable(inHome ? "HOME" : "PWD")
                    .select(HostPath::parse)
                    .map(base -> base.resolve("./" + relative))
                    .seen())
        .orElseThrow(
            () ->
                new Failure(
                    "that machine's current folder is not known: give "
                        + typed
                        + " as an absolute path"));
  }
}
