package dev.gpuward.cli.frame;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Question;
import dev.gpuward.host.Source;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LiveSource;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.host.shell.BatchedSource;
import dev.gpuward.host.shell.Route;
import dev.gpuward.host.shell.ShellMachine;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.sample.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The machine that a command looks at.
 *
 * @param root where its files are, if it is this machine
 * @param note what a reader must know of this way of looking
 */
public record Target(
    Kind kind, String name, Source source, Optional<HostPath> root, Optional<String> note) {
  public static final ValueOption FROM = new ValueOption("--from", "CAPTURE");
  public static final ValueOption ROOT = new ValueOption("--root", "DIR");
  private static final ValueOption DEMO = new ValueOption("--demo", "SAMPLE", true);
  private static final ValueOption SSH = new ValueOption("--ssh", "HOST");
  private static final ValueOption CONTAINER = new ValueOption("--container", "NAME");
  private static final ValueOption DISTRO = new ValueOption("--distro", "NAME", true);

  public enum Kind {
    LIVE,
    ROOT,
    CAPTURE,
    SAMPLE,
    SSH,
    CONTAINER,
    DISTRO
  }

  private static final List<Option> OPTIONS = List.of(FROM, ROOT, DEMO, SSH, CONTAINER, DISTRO);
  private static final String NO_PROFILE =
      "That shell reads no profile, so the variables, PATH and active Python of a login were not seen. Run gpuward there to check them.";

  /** A command's text or JSON, and its exit code. */
  public record Report(String text, int exit) {}

  public static void describe(Syntax syntax) {
    describeMachine(syntax.option(Flag.JSON, "Print JSON."));
  }

  public static void describeMachine(Syntax syntax) {
    syntax
        .option(FROM, "Read a capture: a .tar.gz or a folder.")
        .option(ROOT, "Read the files under another root.")
        .option(DEMO, "Read a sample machine: " + String.join(", ", Samples.NAMES) + ".")
        .option(SSH, "Read another machine, through ssh with a key.")
        .option(CONTAINER, "Read a running container, through docker or podman.")
        .option(DISTRO, "Read a WSL distribution, or the default one, through wsl.exe.");
  }

  /** For a command that needs what the doctor needs. */
  public static Target of(Arguments arguments, Console console) {
    Target target = of(arguments, console, host -> Examination.of(new Machine(host)));
    return target.source instanceof LiveSource live
        ? new Target(
            target.kind,
            target.name,
            live.readingAhead(Machine::readAhead),
            target.root,
            target.note)
        : target;
  }

  /** {@code prefetch} asks ahead on a remote machine: see {@link BatchedSource}. */
  public static Target of(Arguments arguments, Console console, Consumer<Host> prefetch) {
    arguments.allowOneOf(OPTIONS);
    Knowledge.current().readAhead();
    Map<String, String> environment = console.environment();
    Function<Route, Source> remote =
        route -> new BatchedSource(announced(route, console), prefetch);
    return arguments
        .path(FROM)
        .map(
            file ->
                new Target(
                    Kind.CAPTURE,
                    file.toString(),
                    Source.of(CaptureReader.open(file)),
                    Optional.empty(),
                    Optional.empty()))
        .or(
            () ->
                arguments
                    .value(DEMO)
                    .map(name -> sample(name.isEmpty() ? Samples.NAMES.getFirst() : name)))
        .or(() -> arguments.path(ROOT).map(root -> under(root, console)))
        .or(
            () ->
                arguments
                    .value(SSH)
                    .map(
                        name ->
                            elsewhere(
                                Kind.SSH,
                                name,
                                remote.apply(Route.ssh(name, environment)),
                                "Read through ssh. " + NO_PROFILE)))
        .or(
            () ->
                arguments
                    .value(DISTRO)
                    .map(
                        name ->
                            elsewhere(
                                Kind.DISTRO,
                                name,
                                remote.apply(Route.wsl(name, environment)),
                                "Read through wsl.exe. " + NO_PROFILE)))
        .or(
            () ->
                arguments
                    .value(CONTAINER)
                    .map(
                        name ->
                            elsewhere(
                                Kind.CONTAINER,
                                name,
                                remote.apply(Route.container(name, environment)),
                                "Read as the container's own user, with the variables that it was started with. Those that its entry point or a profile sets were not seen.")))
        .orElseGet(
            () ->
                new Target(
                    Kind.LIVE,
                    "",
                    live(HostPath.ROOT, console),
                    Optional.of(HostPath.ROOT),
                    Optional.empty()));
  }

  /** Says on stderr what takes the time, once that is more than a second. */
  private static Function<List<Question>, List<Answer>> announced(Route route, Console console) {
    var machine = new ShellMachine(route);
    var told = new AtomicBoolean();
    long due = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    return questions -> {
      var alarm =
          new CompletableFuture<Boolean>()
              .completeOnTimeout(true, due - System.nanoTime(), TimeUnit.NANOSECONDS);
      var _ =
          alarm.thenAccept(
              late -> {
                if (late && !told.getAndSet(true)) {
                  console.tell("waiting for " + route);
                }
              });
      try {
        return machine.answer(questions);
      } finally {
        alarm.complete(false);
      }
    };
  }

  private static Target elsewhere(Kind kind, String name, Source source, String note) {
    return new Target(kind, name, source, Optional.empty(), Optional.of(note));
  }

  private static Target sample(String name) {
    return elsewhere(
        Kind.SAMPLE,
        name,
        Source.of(Samples.named(name).host()),
        "This is the sample machine \""
            + name
            + "\", not yours. --demo also takes "
            + Text.and(Samples.NAMES.stream().filter(other -> !other.equals(name)).toList())
            + ".");
  }

  private static Target under(Path folder, Console console) {
    try {
      HostPath root = LocalPaths.toHost(folder.toRealPath());
      if (!Files.isDirectory(folder)) {
        throw new Failure("--root " + folder + " is not a folder. For a capture, use --from.");
      }
      return new Target(
          Kind.ROOT,
          folder.toString(),
          live(root, console),
          Optional.of(root),
          root.isRoot()
              ? Optional.empty()
              : Optional.of(
                  "Files were read under "
                      + folder
                      + ". The user and the variables are this process's, and no program there was run."));
    } catch (IOException e) {
      throw Failure.of("cannot use --root " + folder, e);
    }
  }

  private static Source live(HostPath root, Console console) {
    String system = System.getProperty("os.name");
    if (root.isRoot() && !system.equals("Linux") && !system.startsWith("Windows")) {
      throw new Failure(
          "gpuward reads Linux and Windows, and this is "
              + system
              + ". Look at another machine, with --ssh or --from.");
    }
    return new LiveSource(new LiveHost(root, console.environment()), console::tell);
  }

  /** Nothing is printed until all is read, so that a failure leaves stdout empty. */
  public int print(Console console, Function<Host, Report> reader) {
    Report report = source.read(reader);
    console.out().print(report.text());
    return report.exit();
  }

  public Report json(JsonObject json, int exit) {
    return new Report(
        json.put(
                "source",
                new JsonObject()
                    .put("kind", kind.name().toLowerCase(Locale.ROOT))
                    .put("name", Optional.of(name).filter(text -> !text.isEmpty()))
                    .put("note", note))
            .put("tables_date", Knowledge.current().date().toString())
            .toString(),
        exit);
  }

  public Report text(Screen screen, int exit) {
    note.ifPresent(text -> screen.blank().prose(0, text));
    return new Report(screen.toString(), exit);
  }
}
