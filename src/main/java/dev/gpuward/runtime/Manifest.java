package dev.gpuward.runtime;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.binary.Cpu;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.HostPath;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A build's own description, runtime.json. What it leaves out is read from the libraries. */
public record Manifest(
    long format,
    Optional<String> id,
    Optional<String> abi,
    Optional<String> os,
    Optional<String> cpu,
    Optional<Backend> backend,
    Optional<List<GpuTarget>> targets,
    List<String> needs,
    Optional<Version> minDriver,
    List<String> libraries,
    int priority) {
  static final String FILE = "runtime.json";
  static final int FORMAT = 1;
  static final Manifest NONE = blank(FORMAT);
  private static final int MOST_ITEMS = 256;
  private static final int MOST_PRIORITY = 1_000_000;
  private static final List<String> KEYS =
      Text.words("format id abi os arch backend targets needs min_driver libraries priority");

  /** Any fault is a {@link Failure} that names the file and the key. */
  public static Manifest parse(String file, String text) {
    JsonValue json = JsonValue.parse(file, Bytes.of(text));
    long format = json.get("format").asLong();
    if (format != FORMAT) {
      // Another format's keys cannot be judged. The build is rejected, and the others still count.
      return blank(format);
    }
    json.fields()
        .forEach(
            (key, value) -> {
              if (!KEYS.contains(key)) {
                throw value.invalid("is not a known key." + Spelling.suggest(key, KEYS));
              }
            });
    Optional<Backend> backend =
        json.find("backend")
            .map(
                name ->
                    Backend.parse(name.text())
                        .orElseThrow(() -> name.invalid("must be cpu, cuda, rocm or vulkan")));
    return new Manifest(
        format,
        json.find("id").map(id -> matching(id, "\\S(.*\\S)?", "must be a name on one line")),
        json.find("abi").map(Manifest::word),
        json.find("os").map(Manifest::word),
        json.find("arch").map(Manifest::word).map(Cpu::named),
        backend,
        backend.orElse(Backend.ROCM) == Backend.ROCM
            ? json.find("targets").map(_ -> items(json, "targets").map(Manifest::target).toList())
            : Optional.empty(),
        items(json, "needs")
            .map(name -> matching(name, "[^/\\\\\\s]+", "must be a library's name, not a path"))
            .toList(),
        json.find("min_driver")
            .map(
                version ->
                    Version.parse(version.text())
                        .orElseThrow(() -> version.invalid("must be a version, such as \"6.10\""))),
        items(json, "libraries").map(Manifest::library).toList(),
        json.find("priority")
            .map(priority -> (int) priority.asLong(-MOST_PRIORITY, MOST_PRIORITY))
            .orElse(0));
  }

  private static Manifest blank(long format) {
    return new Manifest(
        format,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        List.of(),
        0);
  }

  private static Stream<JsonValue> items(JsonValue json, String key) {
    if (json.items(key).size() > MOST_ITEMS) {
      throw json.get(key).invalid("has more than " + MOST_ITEMS + " items");
    }
    return json.items(key).stream();
  }

  private static String word(JsonValue value) {
    return value.text().strip().toLowerCase(Locale.ROOT);
  }

  private static String matching(JsonValue value, String form, String complaint) {
    if (!value.text().matches(form)) {
      throw value.invalid(complaint);
    }
    return value.text();
  }

  private static GpuTarget target(JsonValue name) {
    return GpuTarget.parse(name.text())
        .orElseThrow(() -> name.invalid("must be a target, such as gfx942 or gfx11-generic"));
  }

  private static String library(JsonValue value) {
    String path = value.text().replace('\\', '/');
    if (path.isBlank()
        || HostPath.parse(path).isPresent()
        || Text.split(path, '/').contains("..")) {
      throw value.invalid("must be a path inside the build's folder");
    }
    return path;
  }
}
