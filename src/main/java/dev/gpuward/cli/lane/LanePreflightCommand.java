package dev.gpuward.cli.lane;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.HostPath;
import dev.gpuward.lane.platform.PlatformFile;
import dev.gpuward.lane.platform.Preflight;
import dev.gpuward.lane.platform.Premises;
import dev.gpuward.lane.platform.Readiness;
import dev.gpuward.lane.view.LaneText;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** gpuward lane preflight. */
final class LanePreflightCommand implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward lane preflight --min-free 16G", "wait for each GPU that this job sees")
        .example("gpuward lane preflight --mount /cache", "and check that /cache is its own mount")
        .option("--min-free", "SIZE", "The floor of free memory on each GPU; 8G unless given.")
        .option("--wait", "DURATION", "How long to wait for it; 90s unless given.")
        .option("--every", "DURATION", "How often to look; 5s unless given.")
        .option("--query-timeout", "DURATION", "When one look counts as hung; 15s unless given.")
        .flag("--advisory", "Record a failure, and exit 0.")
        .list("--mount", "DIR", "It must be a mount of its own.")
        .list("--same-mount", "DIR,DIR", "They must be on one mount, as hard links need.")
        .option("--platform", "PATH", "Record the result in this platform.json, or its folder.")
        .exit(FOUND_FAULT, "The GPUs are not ready.");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    long floor = Sizes.parse("--min-free", arguments.value("--min-free").orElse("8G"));
    Target target = Target.of(arguments, console, _ -> {});
    boolean frozen = target.kind() == Target.Kind.CAPTURE || target.kind() == Target.Kind.SAMPLE;
    long wait = Durations.parse("--wait", arguments.value("--wait").orElse("90s"));
    var preflight =
        new Preflight(
            frozen ? 0 : wait,
            arguments.interval("--every", "5s"),
            arguments.interval("--query-timeout", "15s"));
    var premises =
        new Premises(
            folders(arguments, "--mount", target), folders(arguments, "--same-mount", target));
    if (premises.sameMount().size() == 1) {
      throw new Failure("--same-mount needs two folders or more, with commas between them");
    }
    Optional<Path> path = arguments.path("--platform").map(LanePlatformCommand::fileAt);
    // A bad file is refused before the wait.
    path.map(PlatformFile::load).ifPresent(PlatformFile::of);
    Readiness readiness =
        preflight.await(
            () ->
                target
                    .source()
                    .read(host -> premises.breach(host).orElseGet(() -> Readiness.of(host, floor))),
            console::tell);
    var checked = new PlatformFile.Checked(readiness, arguments.has("--advisory"));
    path.ifPresent(file -> PlatformFile.record(file, checked));
    int exit = readiness.isReady() || checked.advisory() ? FINE : FOUND_FAULT;
    Screen screen = console.screen();
    LaneText.preflight(screen, checked);
    console
        .out()
        .print(
            (arguments.has("--json")
                    ? target.json(checked.put(JsonObject.report().put("floor", floor)), exit)
                    : target.text(screen, exit))
                .text());
    return exit;
  }

  private static List<HostPath> folders(Arguments arguments, String option, Target target) {
    return arguments.values(option).stream()
        .map(
            typed ->
                HostPath.parse(
                        target.kind() == Target.Kind.LIVE && !typed.isEmpty()
                            ? Path.of(typed).toAbsolutePath().toString()
                            : typed)
                    .orElseThrow(
                        () ->
                            new Failure(
                                option + " needs a full path, and was given \"" + typed + "\"")))
        .toList();
  }
}
