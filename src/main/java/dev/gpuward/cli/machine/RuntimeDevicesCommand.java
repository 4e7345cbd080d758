package dev.gpuward.cli.machine;

import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.runtime.Build;
import dev.gpuward.runtime.Builds;
import dev.gpuward.runtime.Device;
import dev.gpuward.runtime.DeviceQuery;
import dev.gpuward.runtime.DeviceReply;
import dev.gpuward.runtime.GpuEvidence;
import dev.gpuward.runtime.RuntimeDevices;
import dev.gpuward.runtime.view.RuntimeDevicesText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** gpuward runtime devices. */
final class RuntimeDevicesCommand implements Command {
  private static final ValueOption DEVICE = new ValueOption("--device", "GPU");
  private static final ValueOption TIMEOUT = new ValueOption("--timeout", "DURATION");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward runtime devices builds/rocm", "the devices that the build itself offers")
        .parameters("DIR", "1", "The build's folder.")
        .exit(FOUND_FAULT, "The library failed, crashed or was late.")
        .option(DEVICE, "Print only the runtime's name for this GPU.")
        .option(TIMEOUT, "When to stop the library (20s).")
        .option(Flag.JSON, "Print JSON.")
        .option(Target.ROOT, "Read the GPUs from the files under another root.");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var place = new BuildLocation(arguments, console);
    Duration deadline = Duration.ofMillis(arguments.interval(TIMEOUT, "20s"));
    List<Build> builds =
        place.readHere((host, paths) -> Builds.understoodAt(host, paths.getFirst()));
    var alarm = new CompletableFuture<Boolean>().completeOnTimeout(true, 1, TimeUnit.SECONDS);
    var _ =
        alarm.thenAccept(late -> tellIf(late, console, "waiting for " + builds.getFirst().id()));
    DeviceReply reply;
    try {
      reply = DeviceQuery.ask(builds, console.environment(), deadline);
    } finally {
      alarm.complete(false);
    }
    var listed =
        new RuntimeDevices(
            builds.getFirst(),
            reply,
            place.machine().read(host -> GpuEvidence.of(host).withLabels(host)));
    Optional<String> selector = arguments.value(DEVICE);
    Optional<UnknownReason> trouble = reply.devices().whyIncomplete();
    Optional<Device> device = trouble.isEmpty() ? selector.map(listed::resolve) : Optional.empty();
    int exit = listed.isSound() || device.isPresent() ? FINE : FOUND_FAULT;
    if (selector.isPresent() && !arguments.has(Flag.JSON)) {
      device.ifPresent(found -> console.out().println(Text.safe(found.name())));
      trouble.ifPresent(why -> console.tell(listed.build().id() + " " + why.reason()));
      reply.messages().forEach(line -> tellIf(trouble.isPresent(), console, line));
      return exit;
    }
    return place.print(
        arguments.has(Flag.JSON),
        json -> json.listed(listed, device.map(List::of).orElse(listed.devices())),
        screen -> RuntimeDevicesText.print(screen, listed),
        exit);
  }

  private static void tellIf(boolean condition, Console console, String message) {
    if (condition) {
      console.tell(message);
    }
  }
}
