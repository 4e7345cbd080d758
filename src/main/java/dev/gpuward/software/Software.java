package dev.gpuward.software;

import dev.gpuward.base.Memo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Focus;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Service;
import dev.gpuward.system.Session;
import java.util.List;

/** Finds the GPU software on a machine. */
public final class Software {
  private static final List<String> SERVICES = List.of("ollama", "lemond", "lemonade-server");

  private final Host host;
  private final Session session;
  private final Focus focus;
  private final Memo<Fact<Torch>> torch;
  private final Memo<Listing<Rocm>> installations;
  private final Memo<Fact<Ollama>> ollama;
  private final Memo<Listing<Service>> services;
  private final Memo<Listing<Stack>> stacks;

  public Software(Host host, Session session, Focus focus) {
    this.host = host;
    this.session = session;
    this.focus = focus;
    stacks = new Memo<>(() -> new StackFinder(host, session, focus, this).find());
    torch = new Memo<>(() -> new TorchFinder(host, session).find(focus));
    installations = new Memo<>(() -> Rocm.installed(host, session));
    ollama = new Memo<>(() -> Ollama.find(host, session, focus));
    services =
        new Memo<>(
            () ->
                Listing.of(
                        host.os() == Os.LINUX ? SERVICES : List.<String>of(), "/etc/systemd/system")
                    .collect(name -> Service.enabled(host, name)));
  }

  /** Any build: for ROCm, CUDA or the CPU. */
  public Fact<Torch> torch() {
    return torch.get();
  }

  /** For the rules about torch, to which finding none is no proof that all is well. */
  public Torch needTorch() throws Undecided {
    return torch()
        .expected(
            focus
                .python()
                .map(python -> "no torch was found for " + python)
                .orElse("no torch was found (name one with --python)"))
        .need();
  }

  public Fact<Torch> rocmTorch() {
    return torch().filter(found -> found.hip().exists());
  }

  /** The system's ROCm. */
  public Fact<Rocm> rocm() {
    return installations().findAny();
  }

  public Listing<Rocm> installations() {
    return installations.get();
  }

  /** The installation that a library belongs to, wherever it lies. */
  public Fact<Rocm> installationOf(HostPath library) {
    return host.realPath(library)
        .flatMap(
            real ->
                Rocm.at(host, real.parent().parent())
                    .or(
                        () ->
                            installations()
                                .find(
                                    rocm -> host.realPath(rocm.lib()).is(real.parent()::equals))));
  }

  /** A program or a library of that installation; the pattern may hold "*". */
  public Listing<HostPath> files(HostPath folder, String pattern) {
    return host.glob(folder, pattern);
  }

  /** For a path that a variable or another fact names. */
  public Fact<HostPath> existing(HostPath path) {
    return host.existing(path);
  }

  /** Where ZLUDA, which runs CUDA programs on AMD GPUs, shows itself. */
  public Listing<String> signsOfZluda() {
    return host.variablesMentioning("zluda")
        .plus(
            session
                .workingFolder()
                .expand(
                    folder ->
                        Listing.of(List.of("*zluda*", "*ZLUDA*", "*Zluda*"), folder)
                            .flatMap(glob -> host.list(folder, glob)))
                .map(HostPath::toString));
  }

  /** The first of that name on the person's PATH. */
  public Fact<HostPath> onPath(String program) {
    return session.searchPath().collect(folder -> host.existing(folder.resolve(program))).findAny();
  }

  /** A HIP runtime outside torch, of the major version that torch was built for. */
  public Fact<HostPath> hipFor(Torch torch) {
    Listing<HostPath> folders =
        installations()
            .map(Rocm::lib)
            .plus(Listing.of(List.of(torch.prefix().resolve("lib")), ""))
            .plus(session.path("CONDA_PREFIX").map(conda -> conda.resolve("lib")).toListing())
            .plus(Programs.folders(host.os(), session.variable("LD_LIBRARY_PATH")));
    return torch
        .hip()
        .flatMap(
            hip ->
                folders
                    .collect(
                        folder -> host.existing(folder.resolve("libamdhip64.so." + hip.major())))
                    .findAny());
  }

  public Listing<HostPath> openClLibraries() {
    return installations()
        .flatMap(
            rocm ->
                Listing.of(List.of("lib/", "lib/opencl/", "opencl/lib/"), "")
                    .flatMap(folder -> host.glob(rocm.root(), folder + "libamdocl64.so*")));
  }

  public Fact<Ollama> ollama() {
    return ollama.get();
  }

  /** The model servers that start with the machine. */
  public Listing<Service> services() {
    return services.get();
  }

  /** The shell's, then each service's. */
  public Listing<Environment> environments() {
    return Listing.<Environment>of(List.of(session), "").plus(services());
  }

  public Listing<Stack> stacks() {
    return stacks.get();
  }

  /** Without the system's ROCm where torch runs on it, so that one fault is not told twice. */
  public Listing<Stack> distinctStacks() {
    boolean shared =
        stacks().seen().stream()
            .anyMatch(stack -> stack.kind() == Stack.Kind.TORCH && stack.system().isPresent());
    return stacks().filter(stack -> !shared || stack.kind() != Stack.Kind.SYSTEM);
  }

  public Listing<Stack> stacksIn(Environment environment) {
    return stacks().filter(stack -> stack.environment().owner().equals(environment.owner()));
  }

  /**
   * Whether there are stacks and services run them all, so that the person's own rights do not
   * matter.
   */
  public boolean isOnlyForServices() throws Undecided {
    return stacks().every(stack -> stack.service().isPresent());
  }
}
