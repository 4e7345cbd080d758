package dev.gpuward.machine;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.capture.CaptureMetadata;
import java.util.Optional;

/** The folder, Python, program and GPU that were named when a capture was made. */
public final class FocusFile {
  /** It is in the capture's tree, and never on a real machine. */
  public static final HostPath PATH = HostPath.of("/gpuward-named.json");

  private static final int FORMAT = 1;

  private FocusFile() {}

  /** Empty if none of them was named. */
  public static Optional<String> write(Focus focus) {
    if (focus.folder().or(focus::python).or(focus::program).isEmpty() && focus.gpu().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new JsonObject()
            .put("format", FORMAT)
            .put("folder", focus.folder())
            .put("python", focus.python())
            .put("program", focus.program())
            .put("gpu", focus.gpu())
            .toString());
  }

  public static Focus in(Host capture) {
    return CaptureMetadata.read(capture, PATH).map(FocusFile::read).orElse(Focus.NONE);
  }

  private static Focus read(String text) {
    JsonValue json = JsonValue.parse(PATH.name(), Bytes.of(text));
    long format = json.get("format").asLong();
    if (format != FORMAT) {
      throw Failure.ofFormat(PATH.name(), format, FORMAT);
    }
    return new Focus(
            path(json, "folder"), path(json, "python"), json.find("gpu").map(JsonValue::text))
        .withProgram(path(json, "program"));
  }

  private static Optional<HostPath> path(JsonValue json, String key) {
    return json.find(key)
        .map(
            path ->
                HostPath.parse(path.text())
                    .orElseThrow(() -> path.invalid("must be an absolute path")));
  }
}
