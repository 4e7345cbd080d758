package dev.gpuward.lease.engine;

import dev.gpuward.lease.core.EngineReport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** SGLang's server. A second release, or a resume without one, crashes it: neither is retried. */
record SglangAdapter(Http http) implements EngineAdapter {
  static final class Kind extends EngineKind {
    Kind() {
      super("sglang", 30000);
    }

    @Override
    boolean isStartedBy(EngineCommandLine launch) {
      return launch.startsWith("sglang", "serve") || launch.startsWith("sglang.launch_server");
    }

    @Override
    public EngineAdapter adapter(Http http, EngineCommandLine launch) {
      return new SglangAdapter(http);
    }

    @Override
    public Optional<String> parkingNeeds(EngineCommandLine launch) {
      return launch.has("--enable-memory-saver") && launch.has("--enable-weights-cpu-backup")
          ? Optional.empty()
          : Optional.of("--enable-memory-saver and --enable-weights-cpu-backup");
    }

    @Override
    List<String> polledPaths() {
      return List.of("/models", "/metrics");
    }

    @Override
    boolean hasWebPage() {
      return false;
    }
  }

  @Override
  public boolean isReady() throws IOException {
    return http.get("/health").status() == 200;
  }

  @Override
  public EngineReport load() throws IOException {
    return Metrics.load(http, "sglang:num_(?:running|queue)_reqs");
  }

  @Override
  public void park() throws IOException {
    http.post("/release_memory_occupation").ok();
  }

  @Override
  public void resume() throws IOException {
    http.post("/resume_memory_occupation").ok();
  }
}
