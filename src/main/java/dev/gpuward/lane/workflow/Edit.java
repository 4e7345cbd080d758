package dev.gpuward.lane.workflow;

import dev.gpuward.base.JsonObject;
import java.nio.file.Path;
import java.util.List;

/** Lines to put after a line of a file, or in its place. */
public record Edit(Path file, int line, boolean replaces, List<String> lines) {
  public JsonObject json() {
    return new JsonObject()
        .put("file", file)
        .put("line", line)
        .put("action", replaces ? "replace" : "insert_after")
        .put("lines", lines);
  }
}
