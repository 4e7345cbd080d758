package dev.gpuward.software;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.machine.Focus;
import dev.gpuward.system.Distribution;
import dev.gpuward.system.Service;
import dev.gpuward.system.Session;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Makes stacks of the software that was found, each with its own ROCm and environment. */
record StackFinder(Host host, Session session, Focus focus, Software software) {
  Listing<Stack> find() {
    Listing<Stack> found =
        Listing.of(List.<Stack>of(), "the usual places of torch, Ollama, LM Studio and ROCm")
            .plus(software.rocmTorch().flatMap(this::stackOf).toListing())
            .plus(software.ollama().flatMap(this::stackOf).toListing())
            .plus(
                session
                    .home()
                    .expand(
                        home ->
                            host.list(home.resolve(".lmstudio/extensions/backends/vendor"), "*"))
                    .sorted(Comparator.reverseOrder())
                    .collect(folder -> bundle(Stack.Kind.LM_STUDIO, "LM Studio's ROCm", folder)))
            .plus(
                Fact.of(focus.folder(), "")
                    .flatMap(folder -> bundle(Stack.Kind.APPLICATION, "the application", folder))
                    .toListing())
            .plus(
                software
                    .rocm()
                    .map(
                        rocm ->
                            new Stack(
                                Stack.Kind.SYSTEM,
                                rocm.name() + " in " + rocm.root().shownOn(host.os()),
                                rocm.root(),
                                rocm.version(),
                                () -> targetsIn(rocm.lib()),
                                session,
                                Optional.of(rocm)))
                    .toListing());
    boolean isNixOs =
        found.seen().isEmpty()
            && Distribution.of(host).seen().filter(known -> known.isLike("nixos")).isPresent();
    return isNixOs
        ? Listing.unknown(
            Gap.unavailable("NixOS keeps software outside the usual places"), found.source())
        : found;
  }

  private Fact<Stack> stackOf(Torch torch) {
    return Fact.derive(
        torch.site(),
        () -> {
          Optional<Rocm> system =
              torch.isSelfContained() ? Optional.empty() : software.rocm().optional();
          return Fact.known(
              new Stack(
                  Stack.Kind.TORCH,
                  torch.toString(),
                  torch.site(),
                  system.map(Rocm::version).orElseGet(torch::hip),
                  () -> system.map(rocm -> targetsIn(rocm.lib())).orElseGet(torch::ownTargets),
                  session,
                  system),
              torch.site());
        });
  }

  private Fact<Stack> stackOf(Ollama ollama) {
    Fact<Service> service =
        software.services().find(found -> found.unit().equals("ollama.service"));
    return ollama
        .rocm()
        .flatMap(
            rocm ->
                Fact.derive(
                    rocm,
                    () ->
                        Fact.known(
                            new Stack(
                                Stack.Kind.OLLAMA,
                                ollama.toString(),
                                rocm,
                                ollama.rocmVersion(rocm),
                                () -> targetsIn(rocm),
                                service.exists() ? service.need() : session,
                                Optional.empty()),
                            rocm)));
  }

  /** A folder that holds ROCm's libraries, directly or in lib or bin. */
  private Fact<Stack> bundle(Stack.Kind kind, String name, HostPath folder) {
    return Listing.of(List.of(folder, folder.resolve("lib"), folder.resolve("bin")), folder)
        .find(
            lib ->
                host.list(lib, "*amdhip64*")
                    .findAny()
                    .or(() -> host.existing(lib.resolve("rocblas/library")))
                    .exists())
        .map(
            lib ->
                new Stack(
                    kind,
                    name + " in " + folder.shownOn(host.os()),
                    folder,
                    Rocm.versionOfHipIn(host, lib),
                    () -> targetsIn(lib),
                    session,
                    Optional.empty()));
  }

  private Targets targetsIn(HostPath lib) {
    return Targets.under(host, Listing.of(List.of(lib), lib.resolve("rocblas")));
  }
}
