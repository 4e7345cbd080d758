package dev.gpuward.lease.engine;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.core.Report;
import java.io.IOException;

/** ComfyUI, whose work goes on in a queue after the request that asked for it. */
record ComfyUi(Http http) implements Adapter {
  @Override
  public boolean isReady() throws IOException {
    return http.get("/system_stats").status() == 200;
  }

  @Override
  public Report load() throws IOException {
    JsonValue queue = http.get("/queue").json();
    return Adapter.busyIf(
        !queue.get("queue_running").items().isEmpty()
            || !queue.get("queue_pending").items().isEmpty());
  }

  /** This only sets a flag, on which the worker acts between jobs. */
  @Override
  public void park() throws IOException {
    http.post("/free", new JsonObject().put("unload_models", true).put("free_memory", true)).ok();
  }
}
