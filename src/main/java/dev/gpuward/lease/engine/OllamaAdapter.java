package dev.gpuward.lease.engine;

import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.core.EngineReport;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/**
 * Ollama never says that it is busy. But its unload waits for running requests, so an unload that
 * has ended shows that it is between requests.
 */
record OllamaAdapter(Http http) implements EngineAdapter {
  static final class Kind extends EngineKind {
    Kind() {
      super("ollama", 11434);
    }

    @Override
    boolean isStartedBy(EngineCommandLine launch) {
      return launch.startsWith("ollama", "serve");
    }

    @Override
    public EngineAdapter adapter(Http http, EngineCommandLine launch) {
      return new OllamaAdapter(http);
    }

    @Override
    public URI address(EngineCommandLine launch) {
      String url = launch.variable("OLLAMA_HOST").orElse("");
      return address(
          url.replaceFirst("^\\w+://", "").replaceFirst("/.*", ""), launch.option("--port"));
    }

    @Override
    public boolean loadsOnDemand() {
      return true;
    }

    @Override
    List<String> polledPaths() {
      return List.of("/models", "/tags", "/ps", "/version");
    }

    @Override
    List<String> pathsWithoutGpu() {
      return List.of("/show", "/me", "/delete", "/copy");
    }

    @Override
    List<String> transferPaths() {
      return List.of("/pull", "/push", "/create", "/blobs");
    }

    @Override
    boolean checksHost() {
      return true;
    }

    @Override
    boolean hasWebPage() {
      return false;
    }
  }

  @Override
  public boolean isReady() throws IOException {
    return http.get("/api/ps").status() == 200;
  }

  @Override
  public EngineReport load() throws IOException {
    return onCard().isEmpty() ? EngineReport.IDLE : EngineReport.SILENT;
  }

  @Override
  public boolean isAtBoundary() throws IOException {
    unload();
    return onCard().isEmpty();
  }

  @Override
  public Optional<Boolean> isLoaded() throws IOException {
    return Optional.of(!onCard().isEmpty());
  }

  @Override
  public void unload() throws IOException {
    for (String model : onCard()) {
      http.post("/api/generate", new JsonObject().put("model", model).put("keep_alive", 0)).ok();
    }
  }

  private List<String> onCard() throws IOException {
    return http.get("/api/ps").json().get("models").items().stream()
        .filter(model -> model.find("size_vram").filter(bytes -> bytes.asLong() == 0).isEmpty())
        .map(model -> model.get("name").text())
        .toList();
  }

  @Override
  public boolean listsModelsLate() {
    return true;
  }

  @Override
  public boolean waitsForRequests() {
    return true;
  }
}
