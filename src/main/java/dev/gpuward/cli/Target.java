package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Source;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LiveSource;
import dev.gpuward.host.live.LocalPaths;
import dev.gpuward.survey.sample.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The machine that a read-only command looks at.
 *
 * @param note what a reader must know of this way of looking
 */
record Target(String kind, String name, Source source, Optional<String> note) {
  private static final List<String> OPTIONS = List.of("--from", "--root", "--demo");

  /** A command's text or JSON, and its exit code. */
  record Report(String text, int exit) {}

  static void describe(Syntax syntax) {
    syntax
        .flag("--json", "Print JSON.")
        .option("--from", "CAPTURE", "Read a capture: a .tar.gz or a folder.")
        .option("--root", "DIR", "Read the files under another root.")
        .optionalValue(
            "--demo", "NAME", "Read a sample machine: " + String.join(", ", Samples.NAMES) + ".");
  }

  static Target of(Arguments arguments, Console console) {
    arguments.allowOneOf(OPTIONS);
    return arguments
        .path("--from")
        .map(
            file ->
                new Target(
                    "capture",
                    file.toString(),
                    Source.of(CaptureReader.open(file)),
                    Optional.empty()))
        .or(
            () ->
                arguments
                    .value("--demo")
                    .map(name -> sample(name.isEmpty() ? Samples.NAMES.getFirst() : name)))
        .or(() -> arguments.path("--root").map(root -> under(root, console)))
        .orElseGet(() -> new Target("live", "", live(HostPath.ROOT, console), Optional.empty()));
  }

  private static Target sample(String name) {
    return new Target(
        "sample",
        name,
        Source.of(Samples.named(name).host()),
        Optional.of(
            "This is the sample machine \""
                + name
                + "\", not yours. --demo also takes "
                + Text.and(Samples.NAMES.stream().filter(other -> !other.equals(name)).toList())
                + "."));
  }

  private static Target under(Path root, Console console) {
    try {
      Path real = root.toRealPath();
      if (!Files.isDirectory(real)) {
        throw new Failure("--root " + root + " is not a folder. For a capture, use --from.");
      }
      return new Target(
          "root",
          root.toString(),
          live(LocalPaths.toHost(real), console),
          Optional.of(
                  "Files were read under "
                      + root
                      + ". The user and the variables are this process's, and no program was run.")
              .filter(_ -> real.getParent() != null));
    } catch (IOException e) {
      throw Failure.of("cannot use --root " + root, e);
    }
  }

  private static Source live(HostPath root, Console console) {
    return new LiveSource(new LiveHost(root, console.environment()), console::tell);
  }

  boolean isLive() {
    return kind.equals("live");
  }

  /** Nothing is printed until all is read, so that a failure leaves stdout empty. */
  int print(Console console, Function<Host, Report> reader) {
    Report report = source.read(reader);
    console.out().print(report.text());
    return report.exit();
  }

  Report json(JsonObject json, int exit) {
    return new Report(
        json.put(
                "source",
                new JsonObject()
                    .put("kind", kind)
                    .put("name", Optional.of(name).filter(text -> !text.isEmpty()))
                    .put("note", note))
            .toString(),
        exit);
  }

  Report text(Screen screen, int exit) {
    note.ifPresent(text -> screen.blank().prose(0, text));
    return new Report(screen.toString(), exit);
  }
}
