package dev.gpuward.lease.engine;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.lease.core.EngineReport;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * llama-server, alone or as a router of several models.
 *
 * @param sleepsWhenIdle whether it has --sleep-idle-seconds, whose timer a look at /slots resets
 */
record LlamaCppAdapter(Http http, boolean sleepsWhenIdle) implements EngineAdapter {
  static final class Kind extends EngineKind {
    private static final int PORT = 8080;

    Kind() {
      super("llama.cpp", PORT);
    }

    @Override
    boolean isStartedBy(EngineCommandLine launch) {
      return launch.startsWith("llama-server")
          || launch.startsWith("llama", "serve")
          || launch.startsWith("llama", "server");
    }

    @Override
    public EngineAdapter adapter(Http http, EngineCommandLine launch) {
      return new LlamaCppAdapter(http, launch.has("--sleep-idle-seconds"));
    }

    @Override
    public URI address(EngineCommandLine launch) {
      String hosts = launch.option("--host").or(() -> launch.variable("LLAMA_ARG_HOST")).orElse("");
      String host =
          Text.split(hosts, ',').stream()
              .map(String::strip)
              .filter(name -> !name.endsWith(".sock"))
              .findFirst()
              .orElseThrow(
                  () ->
                      new Failure(
                          "llama.cpp would listen only at a Unix socket, and gpuward needs a port. Add an address to --host, or give --engine none."));
      String prefix =
          launch
              .option("--api-prefix")
              .or(() -> launch.variable("LLAMA_ARG_API_PREFIX"))
              .orElse("");
      return Engine.url("the engine's address", address(host, port(launch)) + prefix);
    }

    private static Optional<String> port(EngineCommandLine launch) {
      return launch.option("--port").or(() -> launch.variable("LLAMA_ARG_PORT"));
    }

    /** Newer builds have another default port than older ones, so the port is always stated. */
    @Override
    public Map<String, String> addressVariables(EngineCommandLine launch) {
      return port(launch).isPresent() ? Map.of() : Map.of("LLAMA_ARG_PORT", Integer.toString(PORT));
    }

    @Override
    public Optional<String> key(EngineCommandLine launch) {
      return super.key(launch)
          .or(() -> launch.variable("LLAMA_API_KEY"))
          .map(keys -> Text.split(keys, ',').getFirst())
          .or(
              () ->
                  launch
                      .variable("LLAMA_ARG_API_KEY_FILE")
                      .map(file -> Engine.keyIn(Path.of(file))));
    }

    @Override
    public Optional<String> parkingNeeds(EngineCommandLine launch) {
      return Stream.of("-m", "--model", "-hf", "--hf-repo").anyMatch(launch::has)
          ? Optional.of("its router mode, with no model named")
          : Optional.empty();
    }

    @Override
    List<String> polledPaths() {
      return List.of("/models", "/props", "/slots", "/metrics");
    }

    @Override
    List<String> eventStreams() {
      return List.of("/models/sse");
    }

    @Override
    List<String> pathsWithoutGpu() {
      return List.of("/tokenize", "/detokenize", "/apply-template", "/messages/count_tokens");
    }
  }

  @Override
  public boolean isReady() throws IOException {
    return http.get("/health").status() == 200;
  }

  @Override
  public EngineReport routineLoad() throws IOException {
    return sleepsWhenIdle && !http.get("/props").json().isSet("is_sleeping")
        ? EngineReport.SILENT
        : load();
  }

  @Override
  public EngineReport load() throws IOException {
    // /slots would wake a sleeping server, and /props does not.
    JsonValue properties = http.get("/props").json();
    if (properties.isSet("is_sleeping")) {
      return EngineReport.IDLE;
    }
    if (!isRouter(properties)) {
      return slots(http, "/slots");
    }
    var loads = new ArrayList<EngineReport>();
    for (var model : models().entrySet()) {
      loads.add(
          switch (model.getValue()) {
            case "loading" -> EngineReport.BUSY;
            case "loaded" ->
                slots(http, "/slots?autoload=false&model=" + Http.escape(model.getKey()));
            default -> EngineReport.IDLE;
          });
    }
    return busiest(loads);
  }

  static EngineReport slots(Http http, String path) throws IOException {
    Http.Reply reply = http.get(path);
    return reply.isMissing()
        ? EngineReport.SILENT
        : EngineAdapter.busyIf(
            reply.json().items().stream().anyMatch(slot -> slot.get("is_processing").asBoolean()));
  }

  static EngineReport busiest(List<EngineReport> loads) {
    return Stream.of(EngineReport.BUSY, EngineReport.SILENT)
        .filter(loads::contains)
        .findFirst()
        .orElse(EngineReport.IDLE);
  }

  @Override
  public Optional<Boolean> isLoaded() throws IOException {
    return isRouter(http.get("/props").json())
        ? Optional.of(!loaded().isEmpty())
        : Optional.empty();
  }

  @Override
  public void unload() throws IOException {
    if (isRouter(http.get("/props").json())) {
      for (String model : loaded()) {
        http.post("/models/unload", new JsonObject().put("model", model)).ok();
      }
    }
  }

  private static boolean isRouter(JsonValue properties) {
    return properties.find("role").filter(role -> role.text().equals("router")).isPresent();
  }

  private List<String> loaded() throws IOException {
    return models().entrySet().stream()
        // A model that is only being downloaded holds no memory, and unloading it would cancel
        // that.
        .filter(
            model -> !Set.of("unloaded", "downloading", "downloaded").contains(model.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private Map<String, String> models() throws IOException {
    var states = new LinkedHashMap<String, String>();
    http.get("/models")
        .json()
        .get("data")
        .items()
        .forEach(
            model -> states.put(model.get("id").text(), model.get("status").get("value").text()));
    return states;
  }
}
