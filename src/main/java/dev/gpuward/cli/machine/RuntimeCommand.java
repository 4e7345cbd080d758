package dev.gpuward.cli.machine;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.runtime.Build;
import dev.gpuward.runtime.Builds;
import dev.gpuward.runtime.Choice;
import dev.gpuward.runtime.Device;
import dev.gpuward.runtime.DeviceQuery;
import dev.gpuward.runtime.Evidence;
import dev.gpuward.runtime.Inspection;
import dev.gpuward.runtime.Offer;
import dev.gpuward.runtime.Reply;
import dev.gpuward.runtime.Selection;
import dev.gpuward.runtime.view.InspectionText;
import dev.gpuward.runtime.view.OfferText;
import dev.gpuward.runtime.view.SelectionText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** gpuward runtime inspect, select and devices. */
public final class RuntimeCommand implements Command {
  private static final List<String> ACTIONS = List.of("inspect", "select", "devices");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward runtime inspect libggml-hip.so", "its backend, gfx targets and needs")
        .example("gpuward runtime select builds/*", "the build that fits, and why not the others")
        .example("gpuward runtime devices builds/rocm", "the devices that the build itself offers")
        .parameters("ACTION PATH", "0..*", "inspect PATH, select DIR... or devices DIR.")
        .actions(ACTIONS)
        .exit(FOUND_FAULT, "No build was chosen; or the library failed, crashed or was late.")
        .option("--choose", "CHOICE", "select: auto, a backend, cuda12, rocm7 or exact:ID.")
        .list("--target", "GFX", "select: a GPU's target, besides those that are found.")
        .list("--override", "PIN=GFX", "select: one GPU's target, as pci:0000:03:00.0=gfx1030.")
        .flag("--path", "select: print only the chosen folder.")
        .flag("--strict", "select: exit 1 if the CPU is chosen beside a GPU.")
        .option("--device", "SELECTOR", "devices: print only the runtime's name for a name or pin.")
        .option("--timeout", "DURATION", "devices: when to stop the library; 20s unless given.");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    String action = words.isEmpty() ? "" : words.getFirst();
    if (!ACTIONS.contains(action)) {
      throw new Failure(
          "runtime takes inspect PATH, select DIR... or devices DIR."
              + Spelling.suggest(action, ACTIONS));
    }
    List<String> paths = words.subList(1, words.size());
    boolean isSelect = action.equals("select");
    if (paths.isEmpty() || (paths.size() > 1 && !isSelect)) {
      throw new Failure(
          "runtime " + action + (isSelect ? " needs the builds' folders" : " takes one path"));
    }
    refuseUnless(isSelect, arguments, action, "--choose --target --override --path --strict");
    refuseUnless(action.equals("devices"), arguments, action, "--device --timeout");
    // A library can be loaded only here.
    refuseUnless(
        !action.equals("devices"), arguments, action, "--from --demo --ssh --container --distro");
    arguments.allowOneOf(List.of("--path", "--json"));
    Target target = Target.of(arguments, console, _ -> {});
    var place = new RuntimePlace(target, arguments, console, paths);
    return switch (action) {
      case "inspect" -> inspect(place, arguments);
      case "select" -> select(place, arguments, console);
      default -> devices(place, arguments, console);
    };
  }

  private static void refuseUnless(
      boolean isAllowed, Arguments arguments, String action, String options) {
    for (String option : Text.words(options)) {
      if (!isAllowed && arguments.has(option)) {
        throw new Failure(option + " is not an option of runtime " + action);
      }
    }
  }

  private static int inspect(RuntimePlace place, Arguments arguments) {
    List<Inspection> found = place.read((host, paths) -> Inspection.of(host, paths.getFirst()));
    return place.print(
        arguments.has("--json"),
        json -> json.inspection(found),
        screen -> InspectionText.print(screen, found),
        FINE);
  }

  private static int select(RuntimePlace place, Arguments arguments, Console console) {
    Choice choice = arguments.value("--choose").map(Choice::parse).orElse(Choice.AUTO);
    Evidence evidence = place.machine().read(host -> stated(host, arguments));
    Selection selection = place.read((host, paths) -> Selection.of(host, paths, evidence, choice));
    boolean fails =
        selection.chosen().isEmpty() || (arguments.has("--strict") && selection.leavesGpuIdle());
    int exit = fails ? FOUND_FAULT : FINE;
    if (!arguments.has("--path")) {
      return place.print(
          arguments.has("--json"),
          json -> json.selection(selection),
          screen -> SelectionText.print(screen, selection, place.os()),
          exit);
    }
    SelectionText.warnings(selection, place.os()).forEach(console::tell);
    if (!fails) {
      console
          .out()
          .println(Text.safe(selection.chosen().orElseThrow().build().path().shownOn(place.os())));
    }
    return exit;
  }

  private static Evidence stated(Host host, Arguments arguments) {
    Evidence evidence = Evidence.of(host);
    for (String override : arguments.values("--override")) {
      evidence = evidence.withOverride(override, host::variable);
    }
    for (String target : arguments.values("--target")) {
      evidence = evidence.withTarget(target);
    }
    return evidence;
  }

  private static int devices(RuntimePlace place, Arguments arguments, Console console) {
    Duration deadline = Duration.ofMillis(arguments.interval("--timeout", "20s"));
    List<Build> builds =
        place.readHere((host, paths) -> Builds.understoodAt(host, paths.getFirst()));
    var alarm = new CompletableFuture<Boolean>().completeOnTimeout(true, 1, TimeUnit.SECONDS);
    var _ =
        alarm.thenAccept(late -> tellIf(late, console, "waiting for " + builds.getFirst().id()));
    Reply reply;
    try {
      reply = DeviceQuery.ask(builds, console.environment(), deadline);
    } finally {
      alarm.complete(false);
    }
    var offer =
        new Offer(
            builds.getFirst(),
            reply,
            place.machine().read(host -> Evidence.of(host).withLabels(host)));
    Optional<String> selector = arguments.value("--device");
    Optional<Gap> trouble = reply.devices().gap();
    Optional<Device> device = selector.filter(_ -> trouble.isEmpty()).map(offer::resolve);
    int exit = offer.isSound() || device.isPresent() ? FINE : FOUND_FAULT;
    if (selector.isPresent() && !arguments.has("--json")) {
      device.ifPresent(found -> console.out().println(Text.safe(found.name())));
      trouble.ifPresent(gap -> console.tell(offer.build().id() + " " + gap.reason()));
      reply.messages().forEach(line -> tellIf(trouble.isPresent(), console, line));
      return exit;
    }
    return place.print(
        arguments.has("--json"),
        json -> json.offer(offer, device.map(List::of).orElse(offer.devices())),
        screen -> OfferText.print(screen, offer),
        exit);
  }

  private static void tellIf(boolean condition, Console console, String message) {
    if (condition) {
      console.tell(message);
    }
  }
}
