package dev.gpuward.lease.engine;

import dev.gpuward.lease.front.Routes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The model servers that gpuward knows. */
public final class EngineKinds {
  /** The path of OpenAI's API at which most of these servers complete a text. */
  public static final String COMPLETIONS_PATH = "/v1/completions";

  public static final EngineKind CUSTOM = new CustomAdapter.Kind();
  public static final EngineKind OLLAMA = new OllamaAdapter.Kind();

  public static final List<EngineKind> ALL =
      List.of(
          new LlamaCppAdapter.Kind(),
          new VllmAdapter.Kind(),
          new SglangAdapter.Kind(),
          OLLAMA,
          new ComfyUiAdapter.Kind(),
          new LlamaSwapAdapter.Kind(),
          CUSTOM);

  private EngineKinds() {}

  /** The server that a command starts, if it is one of these. */
  public static Optional<EngineKind> startedBy(EngineCommandLine launch) {
    if (Stream.of("--help", "-h", "--version").anyMatch(launch::has)) {
      return Optional.empty();
    }
    return ALL.stream().filter(kind -> kind.isStartedBy(launch)).findFirst();
  }

  /**
   * The paths that a front of that engine must tell apart. Those of all engines count, because a
   * client that does not know which engine it has reached tries them all.
   */
  public static Routes routes(EngineKind engine, String prefix) {
    // An engine that gpuward does not know may do work at any path.
    List<EngineKind> known = engine.equals(CUSTOM) ? List.of() : ALL;
    return new Routes(
        prefix,
        ALL.stream().flatMap(kind -> kind.polledPaths().stream()).toList(),
        ALL.stream().flatMap(kind -> kind.eventStreams().stream()).toList(),
        known.stream().flatMap(kind -> kind.pathsWithoutGpu().stream()).toList(),
        known.stream().flatMap(kind -> kind.transferPaths().stream()).toList(),
        engine.workingGets(),
        engine.hasWebPage(),
        engine.checksHost());
  }
}
