package dev.gpuward.software;

import static java.util.stream.Collectors.joining;

import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.system.Environment;
import java.util.List;
import java.util.stream.Stream;

/** Whether the libraries of a stack, or a program that the user names, can load. */
public final class Loading {
  private final Host host;
  private final Software software;

  public Loading(Host host, Software software) {
    this.host = host;
    this.software = software;
  }

  /** Code for any one of those GPUs is enough. */
  public Fact<Obstacle> ofProgram(HostPath program, Environment environment, Listing<Gfx> gpus) {
    Fact<Obstacle> obstacle = LoadCheck.firstObstacle(host, program, environment, gpus.seen());
    return obstacle.orIfAbsent(
        () -> gpus.gap().<Fact<Obstacle>>map(gap -> Fact.unknown(gap, program)).orElse(obstacle));
  }

  /** Its GPU code is left to its kernel list, which is far cheaper to read. */
  public Fact<Obstacle> of(Stack stack) {
    Listing<HostPath> own = ownFolders(stack);
    Environment environment = new Widened(stack.environment(), host.os(), own);
    return own.flatMap(
            folder ->
                Listing.of(entryPoints(stack), folder)
                    .collect(name -> host.existing(folder.resolve(name))))
        .collect(file -> LoadCheck.firstObstacle(host, file, environment, List.of()))
        .findAny();
  }

  private List<String> entryPoints(Stack stack) {
    if (host.os() == Os.WINDOWS) {
      return List.of("torch_hip.dll", "ggml-hip.dll");
    }
    return switch (stack.kind()) {
      case TORCH -> List.of("libtorch_hip.so");
      case OLLAMA, LM_STUDIO, APPLICATION -> List.of("libggml-hip.so");
      // The compiler and the linker run at a program's first kernel.
      case SYSTEM -> List.of("libamdhip64.so", "libamd_comgr.so", "llvm/bin/lld");
    };
  }

  /** The folders that the software itself puts in the loader's way before it loads anything. */
  private Listing<HostPath> ownFolders(Stack stack) {
    HostPath folder = stack.folder();
    return switch (stack.kind()) {
      case TORCH ->
          Listing.of(List.of(folder.resolve("torch/lib")), folder)
              .plus(
                  software
                      .torch()
                      .expand(
                          torch ->
                              Listing.of(List.of(torch.prefix().resolve("lib")), folder)
                                  .plus(
                                      torch
                                          .neighbour("_rocm_sdk_core")
                                          .expand(
                                              _ ->
                                                  Listing.of(
                                                          List.of("lib", "bin", "lib/*/lib"),
                                                          folder)
                                                      .flatMap(
                                                          inner ->
                                                              host.glob(
                                                                  folder,
                                                                  "_rocm_sdk_*/" + inner))))));
      case OLLAMA -> Listing.of(List.of(folder, folder.parent()), folder);
      case LM_STUDIO, APPLICATION ->
          Listing.of(List.of(folder, folder.resolve("lib"), folder.resolve("bin")), folder);
      case SYSTEM -> Listing.of(stack.system().map(Rocm::lib).stream().toList(), folder);
    };
  }

  /** An environment whose search path for libraries starts with more folders. */
  private record Widened(Environment base, Os os, Listing<HostPath> folders)
      implements Environment {
    @Override
    public Fact<String> variable(String name) {
      Fact<String> value = base.variable(name);
      if (!name.equals(os == Os.WINDOWS ? "PATH" : "LD_LIBRARY_PATH")) {
        return value;
      }
      return Fact.derive(
          value.source(),
          () ->
              Fact.known(
                  Stream.concat(
                          folders.need().stream().map(HostPath::toString),
                          value.optional().stream())
                      .collect(joining(os == Os.WINDOWS ? ";" : ":")),
                  value.source()));
    }

    @Override
    public String owner() {
      return base.owner();
    }
  }
}
