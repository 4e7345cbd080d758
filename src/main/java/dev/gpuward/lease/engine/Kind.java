package dev.gpuward.lease.engine;

import java.util.Optional;

/** The engines that gpuward knows, and how each one's command line looks. */
public enum Kind {
  LLAMA_CPP("llama.cpp", 8080, "LLAMA_API_KEY"),
  VLLM("vllm", 8000, "VLLM_API_KEY"),
  SGLANG("sglang", 30000, ""),
  OLLAMA("ollama", 11434, ""),
  COMFYUI("comfyui", 8188, ""),
  LLAMA_SWAP("llama-swap", 8080, ""),
  CUSTOM("custom", 8080, "");

  final int usualPort;
  final String keyVariable;
  private final String label;

  Kind(String label, int usualPort, String keyVariable) {
    this.label = label;
    this.usualPort = usualPort;
    this.keyVariable = keyVariable;
  }

  public Adapter adapter(Http http, Launch launch) {
    return switch (this) {
      case LLAMA_CPP -> new LlamaCpp(http, launch.has("--sleep-idle-seconds"));
      case VLLM -> new Vllm(http);
      case SGLANG -> new Sglang(http);
      case OLLAMA -> new Ollama(http);
      case COMFYUI -> new ComfyUi(http);
      case LLAMA_SWAP -> new LlamaSwap(http);
      case CUSTOM ->
          new Custom(http, Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    };
  }

  @Override
  public String toString() {
    return label;
  }
}
