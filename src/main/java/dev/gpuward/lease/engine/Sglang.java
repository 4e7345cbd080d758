package dev.gpuward.lease.engine;

import dev.gpuward.lease.core.Report;
import java.io.IOException;

/** SGLang's server. A second release, or a resume without one, crashes it: neither is retried. */
record Sglang(Http http) implements Adapter {
  @Override
  public boolean isReady() throws IOException {
    return http.get("/health").status() == 200;
  }

  @Override
  public Report load() throws IOException {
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
