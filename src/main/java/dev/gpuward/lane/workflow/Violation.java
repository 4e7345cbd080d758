package dev.gpuward.lane.workflow;

import dev.gpuward.base.JsonObject;
import java.nio.file.Path;
import java.util.Optional;

/** A place where a repository breaks the workflow contract. Line 0 stands for the whole file. */
public record Violation(Path file, int line, String rule, String message) {
  public JsonObject json() {
    return new JsonObject()
        .put("file", file)
        .put("line", Optional.of(line).filter(number -> number > 0))
        .put("rule", rule)
        .put("message", message);
  }

  @Override
  public String toString() {
    return file + (line > 0 ? ":" + line : "") + ": " + message + " [" + rule + "]";
  }
}
