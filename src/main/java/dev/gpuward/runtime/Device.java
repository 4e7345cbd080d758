package dev.gpuward.runtime;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A device as a runtime lists it.
 *
 * @param index its place in the runtime's list
 * @param name in the runtime's own spelling, such as ROCm0
 * @param type cpu, gpu, igpu, accelerator, meta or unknown
 */
public record Device(
    int index,
    String name,
    String description,
    String type,
    Optional<Long> freeBytes,
    Optional<Long> totalBytes,
    Pins pins) {
  private static final Pattern AMD = Pattern.compile("(?i)(?:rocm|hip)0*(\\d+)");

  public boolean isGpu() {
    return type.equals("gpu") || type.equals("igpu");
  }

  /** ROCmN and HIPN are one selector, in any case. */
  boolean answersTo(String selector) {
    return spelling(name).equalsIgnoreCase(spelling(selector.strip()));
  }

  private static String spelling(String name) {
    Matcher amd = AMD.matcher(name);
    return amd.matches() ? "ROCm" + amd.group(1) : name;
  }
}
