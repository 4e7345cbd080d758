package dev.gpuward.gpu.amd;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Environment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The two filters that decide which GPUs a HIP program sees, and in which order. */
public final class Visibility {
  public static final String ROCR = "ROCR_VISIBLE_DEVICES";
  public static final String HIP = "HIP_VISIBLE_DEVICES";
  public static final String CUDA = "CUDA_VISIBLE_DEVICES";

  /** One device of the runtime: a GPU, or a partition of one. */
  public record Device(Gpu gpu, Fact<String> uuid) {}

  private Visibility() {}

  /** The variables that are in effect. HIP reads CUDA's only while its own is unset. */
  public static Listing<String> filters(Environment environment) {
    return environment
        .variable(ROCR)
        .map(_ -> ROCR)
        .toListing()
        .plus(
            environment
                .variable(HIP)
                .map(_ -> HIP)
                .orIfAbsent(() -> environment.variable(CUDA).map(_ -> CUDA))
                .toListing());
  }

  /** The second filter counts within what the first one left. */
  static Listing<Device> apply(Listing<Device> offered, Environment environment) {
    try {
      Listing<Device> left = offered;
      for (String filter : filters(environment).require()) {
        left = cut(left, filter, environment);
      }
      return left;
    } catch (Undecided undecided) {
      return Listing.unknown(undecided.why(), offered.source());
    }
  }

  /**
   * What the device at that index is called before any filter: its own index, or a UUID. It is
   * empty if the filters leave no such device.
   */
  public static Optional<String> beforeFilters(int index, Function<String, Fact<String>> variables)
      throws Undecided {
    String device = Integer.toString(index);
    for (boolean isRocr : List.of(false, true)) {
      Fact<String> filter =
          isRocr
              ? variables.apply(ROCR)
              : variables.apply(HIP).orIfAbsent(() -> variables.apply(CUDA));
      Optional<Integer> place = Numbers.natural(device);
      if (place.isPresent() && filter.exists()) {
        List<String> left = tokens(filter.require(), isRocr);
        if (place.get() >= left.size()) {
          return Optional.empty();
        }
        device = left.get(place.get());
      }
    }
    return Optional.of(device);
  }

  /** A list ends at its first bad token. ROCr trims tokens and stops at a repeat; HIP skips one. */
  private static List<String> tokens(String list, boolean isRocr) {
    var tokens = new LinkedHashSet<String>();
    for (String typed : Text.split(list, ',')) {
      String token = isRocr ? typed.strip() : typed;
      if (!(token.matches("\\d{1,9}") || isUuid(token)) || (!tokens.add(token) && isRocr)) {
        break;
      }
    }
    return List.copyOf(tokens);
  }

  private static boolean isUuid(String token) {
    return token.regionMatches(true, 0, "GPU-", 0, 4);
  }

  /** What the first filter leaves, in which HIP_VISIBLE_DEVICES counts. */
  public static List<Device> beforeHip(Listing<Device> offered, Environment environment)
      throws Undecided {
    return (environment.variable(ROCR).exists() ? cut(offered, ROCR, environment) : offered)
        .require();
  }

  /** The list also ends at a device that is not there. An index and a UUID may name one device. */
  private static Listing<Device> cut(
      Listing<Device> offered, String filter, Environment environment) throws Undecided {
    List<Device> devices = offered.require();
    boolean isRocr = filter.equals(ROCR);
    var chosen = new LinkedHashSet<Integer>();
    for (String token : tokens(environment.variable(filter).require(), isRocr)) {
      int index = indexOf(token, devices);
      if (index < 0 || (!chosen.add(index) && isRocr)) {
        break;
      }
    }
    return Listing.of(chosen.stream().map(devices::get).toList(), offered.source());
  }

  private static int indexOf(String token, List<Device> devices) throws Undecided {
    if (token.matches("\\d{1,9}")) {
      return Integer.parseInt(token) < devices.size() ? Integer.parseInt(token) : -1;
    }

    return IntStream.range(0, devices.size())
        .filter(
            i ->
                devices
                    .get(i)
                    .uuid()
                    .ifKnown()
                    .filter(uuid -> uuid.regionMatches(true, 0, token, 0, token.length()))
                    .isPresent())
        .findFirst()
        .orElseThrow(() -> new Undecided("a filter names a UUID that cannot be matched to a GPU"));
  }
}
