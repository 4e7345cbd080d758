package dev.gpuward.machine.run;

import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.capture.CaptureMetadata;
import dev.gpuward.machine.run.WatchedRun.Holding;
import dev.gpuward.machine.run.WatchedRun.LoadFailure;
import dev.gpuward.machine.run.WatchedRun.RefusedCall;
import dev.gpuward.machine.run.WatchedRun.Worker;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A {@link WatchedRun} as a capture holds it. */
public final class RunFile {
  /** It is in the capture's tree, and never on a real machine. */
  public static final HostPath PATH = HostPath.of("/gpuward-why.json");

  private static final int FORMAT = 1;

  private RunFile() {}

  public static Optional<WatchedRun> in(Host capture) {
    return CaptureMetadata.read(capture, PATH).map(RunFile::read);
  }

  /** {@code redact} is applied to each text that may hold a person's name. */
  public static String write(WatchedRun run, UnaryOperator<String> redact) {
    Worker worker = run.worker();
    Function<List<?>, List<String>> texts =
        items -> items.stream().map(String::valueOf).map(redact).toList();
    Function<List<Holding>, List<JsonObject>> holdings =
        items ->
            items.stream()
                .map(
                    each ->
                        new JsonObject()
                            .put("program", redact.apply(each.program()))
                            .put("pci", each.pci())
                            .put("bytes", each.bytes()))
                .toList();
    return new JsonObject()
        .put("format", FORMAT)
        .put("command", redact.apply(run.command()))
        .put("exit", run.exit())
        .put("stopped", run.wasStopped())
        .put("pid", worker.pid())
        .put("name", redact.apply(worker.name()))
        .put("program", worker.program().map(String::valueOf).map(redact))
        .put("libraries", texts.apply(worker.libraries()))
        .put("package_files", texts.apply(worker.packageFiles()))
        .put(
            "load_failures",
            worker.loadFailures().stream()
                .map(
                    failure ->
                        new JsonObject()
                            .put("kind", failure.kind())
                            .put("wanted", redact.apply(failure.wanted()))
                            .put("needed_by", redact.apply(failure.neededBy()))
                            .put("missing", redact.apply(failure.missing())))
                .toList())
        .put("devices", worker.devices())
        .put("address_space_limit", worker.addressSpaceLimit())
        .put("launcher_variables", worker.launcherVariables())
        .put(
            "refused_calls",
            run.refusedCalls().stream()
                .map(
                    call ->
                        new JsonObject()
                            .put("call", call.call())
                            .put("device", call.device())
                            .put("number", call.number())
                            .put("error", call.error()))
                .toList())
        .put("held", holdings.apply(run.held()))
        .put("held_by_others", holdings.apply(run.heldByOthers()))
        .put("runtime_errors", texts.apply(run.runtimeErrors()))
        .put("last_log_time", run.lastLogTime())
        .put("gaps", new TreeSet<>(run.gaps()))
        .put("symptom", redact.apply(run.symptom()))
        .put("end_mentions_gpu", run.endMentionsGpu())
        .toString();
  }

  public static WatchedRun read(String text) {
    JsonValue json = JsonValue.parse(PATH.name(), Bytes.of(text));
    if (json.get("format").asLong() != FORMAT) {
      throw json.get("format").invalid("must be " + FORMAT + ": upgrade gpuward");
    }
    var worker =
        new Worker(
            (int) json.get("pid").asLong(),
            json.get("name").text(),
            json.find("program").map(path -> HostPath.of(path.text())),
            paths(json, "libraries"),
            paths(json, "package_files"),
            json.items("load_failures").stream()
                .map(
                    failure ->
                        new LoadFailure(
                            failure.get("kind").oneOf(LoadFailure.Kind.values()),
                            failure.get("wanted").text(),
                            failure.get("needed_by").text(),
                            failure.get("missing").text()))
                .toList(),
            paths(json, "devices"),
            json.find("address_space_limit").map(JsonValue::asLong),
            texts(json, "launcher_variables"));
    return new WatchedRun(
        json.get("command").text(),
        (int) json.get("exit").asLong(),
        json.get("stopped").asBoolean(),
        worker,
        json.items("refused_calls").stream()
            .map(
                call ->
                    new RefusedCall(
                        call.get("call").text(),
                        call.get("device").text(),
                        call.get("number").asLong(),
                        call.get("error").text()))
            .toList(),
        holdings(json, "held"),
        holdings(json, "held_by_others"),
        texts(json, "runtime_errors"),
        json.find("last_log_time").map(JsonValue::text),
        json.items("gaps").stream().map(gap -> gap.oneOf(WatchedRun.Gap.values())).collect(toSet()),
        json.get("symptom").text(),
        json.get("end_mentions_gpu").asBoolean());
  }

  private static List<Holding> holdings(JsonValue json, String key) {
    return json.items(key).stream()
        .map(
            each ->
                new Holding(
                    each.get("program").text(),
                    PciAddress.parse(each.get("pci").text())
                        .orElseThrow(() -> each.get("pci").invalid("must be a PCI address")),
                    each.get("bytes").asLong()))
        .toList();
  }

  private static List<String> texts(JsonValue json, String key) {
    return json.items(key).stream().map(JsonValue::text).toList();
  }

  private static List<HostPath> paths(JsonValue json, String key) {
    return texts(json, key).stream().map(HostPath::of).toList();
  }
}
