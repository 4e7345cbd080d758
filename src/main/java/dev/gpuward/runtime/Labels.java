package dev.gpuward.runtime;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import dev.gpuward.host.UnknownReason;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Adapters that the inventory does not list, known only by a name. */
public final class Labels {
  private static final String INTEL = "0x8086";
  private static final Pattern LSPCI =
      Pattern.compile(
          "(\\S+) (?:VGA compatible|3D|Display|Processing) (?:controller|accelerators)[^:]*: (.+)");
  private static final Pattern VULKAN = Pattern.compile("\\s*deviceName\\s*= *(.+)");
  private static final Pattern SOFTWARE =
      Pattern.compile("(?i)llvmpipe|lavapipe|softpipe|swiftshader|basic render");
  private static final Pattern AMD = Pattern.compile("(?i)\\b(amd|ati|radeon|instinct)\\b");
  private static final Pattern NVIDIA = Pattern.compile("(?i)\\b(nvidia|geforce)\\b");

  private Labels() {}

  /** Vulkan runs on these too. */
  static Listing<DetectedGpu> intel(Host host) {
    return host.list(HostPath.of("/sys/bus/pci/devices"), "*")
        .filter(
            device ->
                host.text(device.resolve("vendor")).is(INTEL::equals)
                    && host.text(device.resolve("class")).is(kind -> kind.startsWith("0x03")))
        .map(device -> named("Intel GPU", PciAddress.parse(device.name()), device.toString()));
  }

  /** It asks programs, which may wake a card. Servers' management chips are left out. */
  static List<DetectedGpu> fromLspci(Host host) {
    return lines(host, "lspci", "-D", LSPCI)
        .map(line -> named(line.group(2), PciAddress.parse(line.group(1)), "lspci"))
        .filter(adapter -> adapter.vendor().isPresent() || adapter.label().startsWith("Intel"))
        .toList();
  }

  static List<DetectedGpu> fromVulkan(Host host) {
    return lines(host, "vulkaninfo", "--summary", VULKAN)
        .filter(line -> !SOFTWARE.matcher(line.group(1)).find())
        .map(line -> named(line.group(1), Optional.empty(), "vulkaninfo"))
        .toList();
  }

  private static Stream<Matcher> lines(Host host, String program, String option, Pattern form) {
    return Programs.find(host, program).flatMap(path -> host.run(path, option)).ifKnown().stream()
        .flatMap(output -> output.stdout().lines())
        .map(form::matcher)
        .filter(Matcher::matches);
  }

  private static DetectedGpu named(String label, Optional<PciAddress> pci, String source) {
    boolean isAmd = AMD.matcher(label).find();
    Optional<Vendor> vendor = Optional.empty();
    if (isAmd) {
      vendor = Optional.of(Vendor.AMD);
    } else if (NVIDIA.matcher(label).find()) {
      vendor = Optional.of(Vendor.NVIDIA);
    }
    return new DetectedGpu(
        label.strip(),
        vendor,
        new StableGpuIds(pci, Optional.empty()),
        List.of(),
        isAmd
            ? Fact.unknown(UnknownReason.unavailable(source + " gives only its name"), source)
            : Fact.absent(source));
  }
}
