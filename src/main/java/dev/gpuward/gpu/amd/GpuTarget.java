package dev.gpuward.gpu.amd;

import dev.gpuward.base.Text;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What GPU code is built for, or what a GPU is: a processor and the features that are stated, as in
 * gfx90a:sramecc+:xnack-.
 */
public record GpuTarget(String processor, Map<String, Boolean> features)
    implements Comparable<GpuTarget> {
  /** Portable code, which the runtime compiles for whatever GPU it meets. */
  private static final String SPIRV = "amdgcnspirv";

  private static final Pattern FORM =
      Pattern.compile(
          "(gfx[0-9]{1,2}[0-9a-f]{2}|gfx[0-9]{1,2}(-[0-9])?-generic|"
              + SPIRV
              + ")(:(xnack|sramecc)[+-]){0,2}");
  private static final Map<String, String> GENERIC =
      Map.of(
          "gfx9-generic", "gfx90[02469c]",
          "gfx9-4-generic", "gfx94[0-2]|gfx950",
          "gfx10-1-generic", "gfx101[0-3]",
          "gfx10-3-generic", "gfx103[0-6]",
          "gfx11-generic", "gfx11[05][0-3]",
          "gfx12-generic", "gfx120[01]");

  public GpuTarget {
    features = Collections.unmodifiableMap(new TreeMap<>(features));
  }

  public static GpuTarget of(Gfx gfx) {
    return new GpuTarget(gfx.toString(), Map.of());
  }

  public static Optional<GpuTarget> parse(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    if (!FORM.matcher(name).matches()) {
      return Optional.empty();
    }
    List<String> parts = Text.split(name, ':');
    var features = new HashMap<String, Boolean>();
    for (String feature : parts.subList(1, parts.size())) {
      if (features.put(feature.substring(0, feature.length() - 1), feature.endsWith("+")) != null) {
        return Optional.empty();
      }
    }
    return Optional.of(new GpuTarget(parts.getFirst(), features));
  }

  public GpuTarget with(String feature, boolean isOn) {
    var more = new HashMap<>(features);
    more.put(feature, isOn);
    return new GpuTarget(processor, more);
  }

  /** Whether some of that code runs on this GPU; undecided if it hangs on an unknown feature. */
  public boolean runsAnyOf(Listing<GpuTarget> built) throws Undecided {
    int fitting = 0;
    for (int settings = 0; settings < 4; settings++) {
      var guess = new HashMap<>(Map.of("xnack", settings % 2 == 0, "sramecc", settings < 2));
      guess.putAll(features);
      if (built.any(code -> guess.entrySet().containsAll(code.features.entrySet()) && fits(code))) {
        fitting++;
      }
    }
    if (fitting % 4 != 0) {
      throw new Undecided(
          "the code for " + processor + " needs a setting of xnack or sramecc that is not known");
    }
    return fitting == 4;
  }

  /** Whether that code is for this processor, whatever the features. */
  public boolean fits(GpuTarget code) throws Undecided {
    String members = GENERIC.get(code.processor);
    if (members == null && code.processor.endsWith("-generic")) {
      if (processor.startsWith(code.processor.replace("-generic", "").replace("-", ""))) {
        throw new Undecided("gpuward does not know which GPUs " + code.processor + " stands for");
      }
      return false;
    }
    return code.processor.equals(processor)
        || code.processor.equals(SPIRV)
        || (members != null && processor.matches(members));
  }

  @Override
  public int compareTo(GpuTarget other) {
    return toString().compareTo(other.toString());
  }

  @Override
  public String toString() {
    var name = new StringBuilder(processor);
    features.forEach((feature, isOn) -> name.append(':').append(feature).append(isOn ? '+' : '-'));
    return name.toString();
  }
}
