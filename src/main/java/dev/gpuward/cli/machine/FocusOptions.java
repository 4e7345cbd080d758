package dev.gpuward.cli.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Sizes;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.fleet.FleetPolicy;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.machine.ServerExpectations;
import dev.gpuward.software.Symptom;
import java.io.IOException;
import java.util.Optional;

/** The options with which people say which project, Python and GPU they mean. */
public final class FocusOptions {
  private static final ValueOption PYTHON = new ValueOption("--python", "PATH");
  static final ValueOption GPU = new ValueOption("--gpu", "GPU");
  private static final ValueOption EXPECT_GPUS = new ValueOption("--expect-gpus", "N");
  private static final ValueOption SINCE = new ValueOption("--since", "DURATION");

  private static final ValueOption PROGRAM = new ValueOption("--program", "PATH");
  private static final ValueOption SYMPTOM = new ValueOption("--symptom", "TEXT");
  private static final int MAX_SYMPTOM = 4 << 20;

  private FocusOptions() {}

  static void describeFolder(Syntax syntax) {
    syntax.parameters(
        "DIR", "0..1", "A project or an application, whose Python or libraries are meant.");
  }

  static void describe(Syntax syntax) {
    syntax
        .option(PYTHON, "The Python whose packages are meant, or its environment.")
        .option(GPU, "The GPU that is meant: " + GpuSelector.FORMS + ".");
  }

  static void describeFailure(Syntax syntax) {
    syntax
        .option(
            PROGRAM,
            "The program or library that is meant, which is checked for all that it loads.")
        .option(
            SYMPTOM,
            "The error that you see, or - to read a log from stdin. What it names is checked.");
  }

  /** It is read before the machine, which may be read more than once. */
  static Symptom symptom(Arguments arguments, Console console) {
    String typed = arguments.value(SYMPTOM).orElse("");
    if (!typed.equals("-")) {
      return new Symptom(typed);
    }
    try {
      if (console.interactive()) {
        console.tell("paste the log, then press Ctrl-D");
      }
      byte[] log = console.in().readNBytes(MAX_SYMPTOM + 1);
      if (log.length > MAX_SYMPTOM) {
        throw new Failure(
            "the log is larger than " + Sizes.format(MAX_SYMPTOM) + ": pass its end, with `tail`");
      }
      var symptom = new Symptom(new String(log, UTF_8));
      if (!symptom.isGiven()) {
        console.tell(
            "the log is empty, so no error is checked. Errors usually go to stderr: put 2>&1 before the pipe.");
      }
      return symptom;
    } catch (IOException e) {
      throw Failure.of("cannot read the log", e);
    }
  }

  /** Adds the options of {@link #describeFailure}. */
  static Focus withFailure(Focus focus, Arguments arguments, Symptom symptom, Host host) {
    return focus
        .withProgram(arguments.value(PROGRAM).map(typed -> program(typed, host)).or(focus::program))
        .withSymptom(symptom);
  }

  public static void describeExpectations(Syntax syntax) {
    syntax
        .option(EXPECT_GPUS, "How many GPUs there should be.")
        .option(SINCE, "Forget hangs that passed longer ago than this, such as 1h.");
  }

  public static ServerExpectations expectations(Arguments arguments) {
    return new ServerExpectations(
        arguments.value(EXPECT_GPUS).map(text -> FleetPolicy.gpuCount(EXPECT_GPUS.name(), text)),
        arguments.value(SINCE).map(text -> Durations.parse(SINCE.name(), text)),
        false);
  }

  /**
   * The paths are the examined machine's. With a capture, an option that is left out has the value
   * that it had when the capture was made.
   */
  static Focus of(Arguments arguments, Optional<String> folder, Host host) {
    Focus captured = arguments.has(Target.FROM) ? FocusFile.in(host) : Focus.NONE;
    return new Focus(
            folder.map(typed -> path(typed, host)).or(captured::folder),
            arguments.value(PYTHON).map(typed -> python(typed, host)).or(captured::python),
            arguments.value(GPU).or(captured::gpu))
        .withProgram(captured.program());
  }

  static Focus of(Arguments arguments, Host host) {
    return of(arguments, arguments.parameters().stream().findFirst(), host);
  }

  /** A bare name is looked for in the current folder, and then on PATH. */
  private static HostPath program(String typed, Host host) {
    HostPath here = path(typed, host);
    return typed.contains("/") || !host.stat(here).isAbsent()
        ? here
        : Programs.find(host, typed).ifKnown().orElse(here);
  }

  private static HostPath python(String typed, Host host) {
    return typed.startsWith("python") && !typed.contains("/")
        ? Programs.find(host, typed).ifKnown().orElseGet(() -> path(typed, host))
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
                    .ifKnown())
        .orElseThrow(
            () ->
                new Failure(
                    "that machine's current folder is not known: give "
                        + typed
                        + " as an absolute path"));
  }
}
