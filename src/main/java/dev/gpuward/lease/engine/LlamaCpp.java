package dev.gpuward.lease.engine;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.lease.core.Report;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * llama-server, alone or as a router of several models.
 *
 * @param sleepsWhenIdle whether it has --sleep-idle-seconds, whose timer a look at /slots resets
 */
record LlamaCpp(Http http, boolean sleepsWhenIdle) implements Adapter {
  static final class Kind extends EngineKind {
    Kind() {
      super("llama.cpp", 8080);
    }

    @Override
    boolean isStartedBy(Launch launch) {
      return launch.startsWith("llama-server");
    }

    @Override
    public Adapter adapter(Http http, Launch launch) {
      return new LlamaCpp(http, launch.has("--sleep-idle-seconds"));
    }

    @Override
    public URI address(Launch launch) {
      return address(
          launch.option("--host").or(() -> launch.variable("LLAMA_ARG_HOST")).orElse(""),
          launch.option("--port").or(() -> launch.variable("LLAMA_ARG_PORT")));
    }

    @Override
    public Optional<String> key(Launch launch) {
      return super.key(launch)
          .or(() -> launch.variable("LLAMA_API_KEY"))
          .map(keys -> Text.split(keys, ',').getFirst());
    }

    @Override
    public Optional<String> parkingNeeds(Launch launch) {
      return Stream.of("-m", "--model", "-hf", "--hf-repo").anyMatch(launch::has)
          ? Optional.of("its router mode, with no model named")
          : Optional.empty();
    }

    @Override
    List<String> polledPaths() {
      return List.of("/models", "/props", "/slots", "/metrics");
    }
  }

  @Override
  public boolean isReady() throws IOException {
    return http.get("/health").status() == 200;
  }

  @Override
  public Report routineLoad() throws IOException {
    return sleepsWhenIdle && !http.get("/props").json().isSet("is_sleeping")
        ? Report.SILENT
        : load();
  }

  @Override
  public Report load() throws IOException {
    // /slots would wake a sleeping server, and /props does not.
    JsonValue properties = http.get("/props").json();
    if (properties.isSet("is_sleeping")) {
      return Report.IDLE;
    }
    if (!isRouter(properties)) {
      return slots(http, "/slots");
    }
    var loads = new ArrayList<Report>();
    for (var model : models().entrySet()) {
      loads.add(
          switch (model.getValue()) {
            case "loading" -> Report.BUSY;
            case "loaded" ->
                slots(http, "/slots?autoload=false&model=" + Http.escape(model.getKey()));
            default -> Report.IDLE;
          });
    }
    return busiest(loads);
  }

  static Report slots(Http http, String path) throws IOException {
    Http.Reply reply = http.get(path);
    return reply.isMissing()
        ? Report.SILENT
        : Adapter.busyIf(
            reply.json().items().stream().anyMatch(slot -> slot.get("is_processing").truth()));
  }

  static Report busiest(List<Report> loads) {
    return Stream.of(Report.BUSY, Report.SILENT)
        .filter(loads::contains)
        .findFirst()
        .orElse(Report.IDLE);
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
        .filter(model -> !model.getValue().equals("unloaded"))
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
