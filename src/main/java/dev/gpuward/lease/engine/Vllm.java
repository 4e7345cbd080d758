package dev.gpuward.lease.engine;

import dev.gpuward.lease.core.Report;
import java.io.IOException;
import java.util.Optional;

/** vLLM's OpenAI server. */
record Vllm(Http http) implements Adapter {
  @Override
  public boolean isReady() throws IOException {
    return http.get("/health").status() == 200 && isLoaded().orElse(true);
  }

  @Override
  public Report load() throws IOException {
    return Metrics.load(http, "vllm:num_requests_(?:running|waiting)");
  }

  @Override
  public Optional<Boolean> isLoaded() throws IOException {
    Http.Reply reply = http.get("/is_sleeping");
    return reply.isMissing()
        ? Optional.empty()
        : Optional.of(!reply.json().get("is_sleeping").truth());
  }

  /** Level 2 would discard the weights, and the default mode cuts requests. */
  @Override
  public void park() throws IOException {
    http.post("/sleep?level=1&mode=wait").ok();
  }

  @Override
  public void resume() throws IOException {
    http.post("/wake_up").ok();
  }
}
