package dev.gpuward.lease.engine;

import dev.gpuward.base.Text;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command line, read for the engine that it starts. */
public record Launch(List<String> words, Map<String, String> environment) {
  /** Programs that only start the one that follows. */
  private static final Pattern PREFIX =
      Pattern.compile("env|nice|exec|uv|uvx|run|poetry|(python|pypy)[\\d.]*|-[a-zA-Z]|\\w+=.*");

  public Optional<Kind> kind() {
    List<String> rest =
        words.stream()
            .dropWhile(word -> PREFIX.matcher(word.contains("=") ? word : name(word)).matches())
            .toList();
    if (rest.isEmpty() || has("--help") || has("-h") || has("--version")) {
      return Optional.empty();
    }
    String program = name(rest.getFirst());
    boolean serves = rest.size() > 1 && rest.get(1).equals("serve");
    return Optional.ofNullable(
        switch (program) {
          case "llama-server" -> Kind.LLAMA_CPP;
          case "llama-swap" -> Kind.LLAMA_SWAP;
          case "vllm.entrypoints.openai.api_server" -> Kind.VLLM;
          case "sglang.launch_server" -> Kind.SGLANG;
          case "vllm" -> serves ? Kind.VLLM : null;
          case "sglang" -> serves ? Kind.SGLANG : null;
          case "ollama" -> serves ? Kind.OLLAMA : null;
          case "comfy" -> rest.contains("launch") ? Kind.COMFYUI : null;
          case "main.py" ->
              Files.exists(Path.of(rest.getFirst()).resolveSibling("comfy/cli_args.py"))
                  ? Kind.COMFYUI
                  : null;
          default -> null;
        });
  }

  /** Where that engine will listen. */
  public URI address(Kind kind) {
    String listen =
        switch (kind) {
          case OLLAMA ->
              variable("OLLAMA_HOST")
                  .orElse("")
                  .replaceFirst("^\\w+://", "")
                  .replaceFirst("/.*", "");
          case LLAMA_SWAP -> option("--listen").or(() -> option("-listen")).orElse("");
          case COMFYUI ->
              option("--listen")
                  .filter(hosts -> !hosts.startsWith("-"))
                  .orElse("")
                  .replaceFirst(",.*", "");
          default ->
              option("--host")
                  .or(() -> variable("LLAMA_ARG_HOST").filter(_ -> kind == Kind.LLAMA_CPP))
                  .orElse("");
        };
    Matcher parts = Pattern.compile("([^:]*|\\[.*]):(\\d+)").matcher(listen);
    String host = parts.matches() ? parts.group(1) : listen;
    String port =
        parts.matches()
            ? parts.group(2)
            : option("--port")
                .or(() -> variable("LLAMA_ARG_PORT").filter(_ -> kind == Kind.LLAMA_CPP))
                .orElse(Integer.toString(kind.usualPort));
    String reachable =
        switch (host) {
          case "", "0.0.0.0" -> "127.0.0.1";
          case "::", "[::]" -> "[::1]";
          default -> host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        };
    return Engine.url("the engine's address", "http://" + reachable + ":" + port);
  }

  /** The first of the keys that the engine was told to accept. */
  public Optional<String> key(Kind kind) {
    return option("--api-key")
        .or(() -> option("--api-key-file").map(file -> Engine.keyIn(Path.of(file))))
        .or(() -> variable(kind.keyVariable))
        .map(keys -> kind == Kind.LLAMA_CPP ? Text.split(keys, ',').getFirst() : keys);
  }

  /** What the command lacks, without which a park would fail or spoil the model. */
  public Optional<String> parkingNeeds(Kind kind) {
    return Optional.ofNullable(
        switch (kind) {
          case VLLM ->
              has("--enable-sleep-mode")
                      && (variable("VLLM_SERVER_DEV_MODE").isPresent()
                          || has("VLLM_SERVER_DEV_MODE"))
                  ? null
                  : "--enable-sleep-mode and VLLM_SERVER_DEV_MODE=1";
          case SGLANG ->
              has("--enable-memory-saver") && has("--enable-weights-cpu-backup")
                  ? null
                  : "--enable-memory-saver and --enable-weights-cpu-backup";
          case LLAMA_CPP ->
              Stream.of("-m", "--model", "-hf", "--hf-repo").anyMatch(this::has)
                  ? "its router mode, with no model named"
                  : null;
          default -> null;
        });
  }

  boolean has(String option) {
    return words.stream().anyMatch(word -> word.equals(option) || word.startsWith(option + "="));
  }

  /** The last one wins. */
  public Optional<String> option(String option) {
    for (int i = words.size() - 1; i >= 0; i--) {
      if (words.get(i).startsWith(option + "=")) {
        return Optional.of(words.get(i).substring(option.length() + 1));
      }
      if (words.get(i).equals(option) && i + 1 < words.size()) {
        return Optional.of(words.get(i + 1));
      }
    }
    return Optional.empty();
  }

  /** Also as set by `env NAME=value` in the command. */
  private Optional<String> variable(String name) {
    return name.isEmpty()
        ? Optional.empty()
        : option(name)
            .or(() -> Optional.ofNullable(environment.get(name)))
            .filter(value -> !value.isEmpty());
  }

  private static String name(String word) {
    return word.substring(word.lastIndexOf('/') + 1);
  }
}
