package dev.gpuward.cli.machine;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Source;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.host.live.LiveSource;
import dev.gpuward.runtime.view.RuntimeJson;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where the builds lie. They are the examined machine's, except that a capture, a sample or another
 * root seldom holds any: folders that only this machine has are then read here, and that is said.
 */
final class BuildLocation {
  private static final Set<Target.Kind> STAND_INS =
      EnumSet.of(Target.Kind.CAPTURE, Target.Kind.SAMPLE, Target.Kind.ROOT);

  private final Target target;
  private final Arguments arguments;
  private final Console console;
  private final List<String> typed;
  private final Source here;
  private final Source builds;

  BuildLocation(Arguments arguments, Console console) {
    this.target = Target.of(arguments, console, _ -> {});
    this.arguments = arguments;
    this.console = console;
    this.typed = arguments.parameters();
    here = new LiveSource(new LiveHost(HostPath.ROOT, console.environment()), console::tell);
    boolean isOnlyHere =
        STAND_INS.contains(target.kind())
            && here.read(this::holdsAll)
            && !target.source().read(this::holdsAll);
    // A far machine allows only so many round trips, so the builds get a connection of their own.
    boolean isFar = target.kind() != Target.Kind.LIVE && !STAND_INS.contains(target.kind());
    builds = isOnlyHere ? here : (isFar ? Target.of(arguments, console, _ -> {}) : target).source();
    if (isOnlyHere) {
      console.tell(
          "the builds and their libraries are read on this machine; only the GPUs are those of "
              + target.name());
    }
  }

  /** The machine whose GPUs are meant. */
  Source machine() {
    return target.source();
  }

  Os os() {
    return builds.read(Host::os);
  }

  <T> T read(BiFunction<Host, List<HostPath>, T> reader) {
    return builds.read(host -> reader.apply(host, paths(host)));
  }

  <T> T readHere(BiFunction<Host, List<HostPath>, T> reader) {
    return here.read(host -> reader.apply(host, paths(host)));
  }

  int print(
      boolean asJson, Function<RuntimeJson, JsonObject> json, Consumer<Screen> text, int exit) {
    Screen screen = console.screen();
    if (!asJson) {
      text.accept(screen);
    }
    Target.Report report =
        asJson ? target.json(json.apply(new RuntimeJson(os())), exit) : target.text(screen, exit);
    console.out().print(report.text());
    return exit;
  }

  private List<HostPath> paths(Host host) {
    return typed.stream()
        .map(path -> FocusOptions.of(arguments, Optional.of(path), host).folder().orElseThrow())
        .toList();
  }

  private boolean holdsAll(Host host) {
    try {
      return paths(host).stream().allMatch(path -> host.stat(path).isKnown());
    } catch (Failure _) {
      return false; // A relative path, on a machine whose current folder is not known.
    }
  }
}
