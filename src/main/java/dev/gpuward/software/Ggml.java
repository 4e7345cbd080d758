package dev.gpuward.software;

import dev.gpuward.base.Order;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import java.util.List;
import java.util.regex.Pattern;

/** The GPU back ends of ggml, on which llama.cpp, Ollama and many other programs are built. */
public final class Ggml {
  static final String WORDS_IN_ERRORS = "ggml|gguf|llama[._-](cpp|cli|server|bench)";

  private static final Pattern GPU_BACK_END =
      Pattern.compile("(lib)?ggml-(hip|cuda|vulkan|opencl)\\.(so[.\\d]*|dll)");

  private Ggml() {}

  static boolean isCoreLibrary(HostPath file) {
    return file.name().matches("(lib)?ggml(-base)?\\.(so[.\\d]*|dll)");
  }

  static boolean isGpuBackEnd(HostPath file) {
    return GPU_BACK_END.matcher(file.name()).matches();
  }

  /** The folders that distributions make for the back ends, below the one that holds ggml. */
  public static Listing<HostPath> backEndFoldersBelow(Host host, HostPath lib) {
    return Listing.of(List.of(lib.resolve("ggml")), lib)
        .plus(host.list(lib.resolve("ggml"), "backends*"));
  }

  /**
   * The GPU back ends that a program opens, given the libraries that it links. ggml looks beside
   * the program, and in a folder that is chosen when it is built, which distributions put beside
   * ggml.
   */
  public static Listing<HostPath> backEndsOf(Host host, HostPath program, List<HostPath> linked) {
    List<HostPath> cores = linked.stream().filter(Ggml::isCoreLibrary).toList();
    return Listing.of(cores, program)
        .map(HostPath::parent)
        .distinct()
        .flatMap(lib -> Listing.of(List.of(lib), lib).plus(backEndFoldersBelow(host, lib)))
        .plus(Listing.of(cores.isEmpty() ? List.of() : List.of(program.parent()), program))
        .distinct()
        .flatMap(folder -> backEndsIn(host, folder));
  }

  static Listing<HostPath> backEndsIn(Host host, HostPath folder) {
    return host.list(folder, "*ggml-*").filter(Ggml::isGpuBackEnd);
  }

  /** The back end in that folder for AMD GPUs. */
  static Fact<HostPath> hipBackEndIn(Host host, HostPath folder) {
    return host.existing(
        folder.resolve(host.os() == Os.WINDOWS ? "ggml-hip.dll" : "libggml-hip.so"));
  }

  /** The one that serves an AMD GPU best. ggml passes over any other that fails to load. */
  static Fact<HostPath> preferred(Listing<HostPath> backEnds) {
    return backEnds
        .sorted(Order.by(file -> !file.name().contains("vulkan")))
        .sorted(Order.by(file -> !file.name().contains("hip")))
        .find(file -> !file.name().contains("cuda"));
  }
}
