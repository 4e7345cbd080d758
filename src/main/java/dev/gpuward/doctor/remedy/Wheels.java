package dev.gpuward.doctor.remedy;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Shell;
import dev.gpuward.doctor.Fault;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.Listing;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Torch;
import dev.gpuward.system.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Commands that install a torch for this machine's GPUs into this Python. New releases go here. */
public final class Wheels {
  private static final String AMD_INDEX = "https://repo.amd.com/rocm/whl-multi-arch/";
  private static final String PYTORCH_INDEX = "https://download.pytorch.org/whl/rocm7.2";
  private static final Pattern AMD_TARGETS =
      Pattern.compile("gfx(900|906|908|90a|942|950|101[0-2]|103[0-6]|110[0-3]|115[0-3]|120[01])");

  private final Machine machine;
  private final Optional<Torch> torch;

  public Wheels(Machine machine) {
    this.machine = machine;
    this.torch = machine.software().torch().seen();
  }

  public static boolean existFor(Gfx gfx) {
    return AMD_TARGETS.matcher(gfx.toString()).matches();
  }

  /** The target of the same generation whose code usually runs on one that builds often lack. */
  public static Optional<Gfx> standIn(Gfx gfx) {
    if (gfx.isIn(10, 3) && !gfx.is("gfx1030")) {
      return Optional.of(Gfx.of("gfx1030"));
    }
    if (gfx.isIn(11, 0) && !gfx.is("gfx1100")) {
      return Optional.of(Gfx.of("gfx1100"));
    }
    return Set.of("gfx902", "gfx909", "gfx90c").contains(gfx.toString())
        ? Optional.of(Gfx.of("gfx900"))
        : Optional.empty();
  }

  /** {@code purpose} starts the sentence. */
  public Fault.Step install(String purpose) {
    var commands = new ArrayList<String>();
    torch.ifPresent(_ -> commands.add(makeRoom()));
    String extras = targets().stream().map(gfx -> "device-" + gfx).collect(joining(","));
    commands.add(
        installAnew()
            + " --index-url "
            + (extras.isEmpty() && !machine.isOn(Platform.WINDOWS)
                ? PYTORCH_INDEX + " torch torchvision torchaudio"
                : AMD_INDEX
                    + (extras.isEmpty()
                        ? " torch torchvision"
                        : " \"torch[" + extras + "]\" \"torchvision[" + extras + "]\"")
                    + " torchaudio"));
    String python =
        torch
            .flatMap(Torch::pythonVersion)
            .filter(version -> !version.equals("3.12"))
            .map(version -> " (if there is none for Python " + version + ", use 3.12)")
            .orElse("");
    return new Fault.Step(purpose + python + ":", commands);
  }

  public List<String> installCuda() {
    return List.of(makeRoom(), installAnew() + " torch torchvision torchaudio");
  }

  /** pip takes any torch for "already satisfied", and leaves a distribution's Python alone. */
  private String makeRoom() {
    return isExternallyManaged()
        ? "python3 -m venv ~/torch-env && . ~/torch-env/bin/activate"
        : uninstall("torch torchvision torchaudio");
  }

  private String installAnew() {
    return isExternallyManaged() ? "~/torch-env/bin/python -m pip install" : pip("install");
  }

  private boolean isExternallyManaged() {
    return torch.filter(Torch::isExternallyManaged).isPresent();
  }

  public String add(String requirement) {
    return pip("install") + " " + Shell.quote(requirement);
  }

  public String uninstall(String packages) {
    return pip("uninstall") + (usesUv() ? " " : " -y ") + packages;
  }

  /** The discrete GPUs' targets where one is in use: the code for each is a large download. */
  private List<Gfx> targets() {
    Listing<Gpu> discrete = machine.amd().all().filter(gpu -> !gpu.integrated().need());
    Listing<Gpu> inUse = machine.amd().visible(machine.session());
    boolean needsIntegrated =
        discrete.seen().isEmpty()
            || (!inUse.seen().isEmpty()
                && inUse.seen().stream().noneMatch(discrete.seen()::contains));
    return (needsIntegrated ? machine.amd().all() : discrete)
        .collect(Gpu::gfx)
        .filter(Wheels::existFor)
        .distinct()
        .seen();
  }

  private boolean usesUv() {
    return torch.filter(Torch::isManagedByUv).isPresent();
  }

  private String pip(String verb) {
    boolean isWindows = machine.isOn(Platform.WINDOWS);
    String python =
        torch
            .flatMap(found -> found.python().seen())
            .map(
                path -> isWindows ? Shell.quoteForPowerShell(path.forWindows()) : Shell.quote(path))
            .orElse(isWindows ? "python" : "python3");
    return usesUv()
        ? "uv pip " + verb + " --python " + python
        : (python.startsWith("'") && isWindows ? "& " : "") + python + " -m pip " + verb;
  }
}
