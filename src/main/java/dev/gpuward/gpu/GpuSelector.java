package dev.gpuward.gpu;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.amd.Visibility;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a person typed to say which GPU they mean. Every command that takes a GPU reads it through
 * this class, so they all accept the same forms. Case does not matter.
 */
public record GpuSelector(String typed) {
  /** The forms, for a command's help. */
  public static final String FORMS =
      "cardN, nvidia:N, ROCmN, a PCI address, a UUID, a gfx target, amd or nvidia";

  private static final Pattern RUNTIME_NAME = Pattern.compile("(?:rocm|hip)0*(\\d{1,9})");
  private static final String ROCM = "rocm";

  /** The name of the device that ROCm puts at that index when no variable hides any. */
  public static String runtimeName(int index) {
    return "ROCm" + index;
  }

  /** Whether it names a device by its place in ROCm's order, as ROCm0 and HIP1 do. */
  public boolean isRuntimeName() {
    return RUNTIME_NAME.matcher(normalized(typed)).matches();
  }

  public boolean equalsRuntimeName(int index) {
    return normalized(typed).equals(normalized(runtimeName(index)));
  }

  /** Whether it names a kind of GPU, a vendor or a target, of which a machine may have many. */
  public boolean isKind() {
    String name = normalized(typed);
    return Gfx.parse(name).isPresent()
        || Stream.of(Vendor.values()).anyMatch(vendor -> vendor.toString().equals(name));
  }

  /**
   * The same GPU, named so that it does not depend on the user's variables. A program numbers only
   * the devices that those variables leave, so its ROCm0 may be another program's ROCm1.
   */
  public GpuSelector withoutVisibilityFilters(Function<String, Fact<String>> variables) {
    Matcher name = RUNTIME_NAME.matcher(normalized(typed));
    if (!name.matches()) {
      return this;
    }
    try {
      String device =
          Visibility.beforeFilters(Integer.parseInt(name.group(1)), variables)
              .orElseThrow(
                  () ->
                      new Failure(
                          "there is no GPU \""
                              + typed
                              + "\", because ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES leaves fewer visible"));
      return device.equals(name.group(1))
          ? this
          : new GpuSelector(Numbers.natural(device).map(GpuSelector::runtimeName).orElse(device));
    } catch (Undecided undecided) {
      throw new Failure(
          "cannot tell which GPU "
              + typed
              + " is: "
              + undecided.why().reason()
              + ". Name it by its PCI address.",
          undecided);
    }
  }

  /** The GPUs that it names, which may be none. */
  public <T extends Selectable> List<T> matching(List<T> gpus) {
    String name = normalized(typed);
    if (Numbers.natural(name).isPresent()) {
      boolean hasNvidia = !new GpuSelector(Vendor.NVIDIA.toString()).matching(gpus).isEmpty();
      if (hasNvidia && !new GpuSelector(Vendor.AMD.toString()).matching(gpus).isEmpty()) {
        throw new Failure(
            "the GPU \""
                + typed
                + "\" is ambiguous, as AMD and NVIDIA number their cards apart. "
                + choices(gpus));
      }
      return new GpuSelector((hasNvidia ? "nvidia:" : "card") + name).matching(gpus);
    }
    return gpus.stream()
        .filter(gpu -> gpu.names().stream().map(GpuSelector::normalized).anyMatch(name::equals))
        .toList();
  }

  /**
   * The GPUs that it names. If there is none, that is a {@link Failure} which lists the choices.
   */
  public <T extends Selectable> List<T> requireAny(List<T> gpus) {
    return requireAny(gpus, "there is no GPU");
  }

  /**
   * The same, where the list may not be all of the machine's GPUs. The error begins with {@code
   * complaint}.
   */
  public <T extends Selectable> List<T> requireAny(List<T> gpus, String complaint) {
    List<T> found = matching(gpus);
    if (found.isEmpty()) {
      boolean isNvidiasNumber =
          Numbers.natural(typed).isPresent()
              && !new GpuSelector(Vendor.NVIDIA.toString()).matching(gpus).isEmpty();
      throw new Failure(
          complaint
              + " \""
              + typed
              + (isNvidiasNumber ? "\" in NVIDIA's numbering. " : "\". ")
              + choices(gpus));
    }
    return found;
  }

  /** The one GPU that it names. None, or several, is a {@link Failure} which lists the choices. */
  public <T extends Selectable> T requireOne(List<T> gpus) {
    List<T> found = requireAny(gpus);
    if (found.size() > 1) {
      throw new Failure(
          "\"" + typed + "\" matches " + found.size() + " devices. " + choices(found));
    }
    return found.getFirst();
  }

  public static String choices(List<? extends Selectable> gpus) {
    return gpus.isEmpty()
        ? "None was found."
        : "Choose from " + Text.and(gpus.stream().map(Selectable::asChoice).toList()) + ".";
  }

  /** Gives all spellings of one name the same text. */
  private static String normalized(String name) {
    String lower = name.strip().toLowerCase(Locale.ROOT);
    Optional<PciAddress> address =
        PciAddress.parse(lower.startsWith("pci:") ? lower.substring("pci:".length()) : lower);
    if (address.isPresent()) {
      return address.get().toString();
    }
    if (lower.startsWith("uuid:") || lower.startsWith("gpu-")) {
      return "uuid:" + lower.replaceFirst("^(uuid:)?(gpu-)?", "").replace("-", "");
    }
    Matcher runtimeName = RUNTIME_NAME.matcher(lower);
    return runtimeName.matches() ? ROCM + runtimeName.group(1) : lower;
  }
}
