package dev.gpuward.gpu.amd;

import dev.gpuward.base.Text;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.knowledge.Knowledge;
import dev.gpuward.knowledge.TargetFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What GPU code is built for, or what a GPU is: a processor and the features that are stated, as in
 * gfx90a:sramecc+:xnack-.
 */
public record GpuTarget(String processor, Map<String, Boolean> features)
    implements Comparable<GpuTarget> {
  /** Portable code, which the runtime compiles for whatever GPU it meets. */
  private static final String SPIRV = "amdgcnspirv";

  private static final Pattern GENERIC = Pattern.compile("gfx\\d{1,2}(-\\d)?-generic");
  private static final Pattern FEATURE = Pattern.compile("(xnack|sramecc)[+-]");
  private static final Pattern IN_FILE_NAME =
      Pattern.compile("gfx(\\d+([-_]\\d+)?[-_]generic|[0-9a-zA-Z]+)");

  public GpuTarget {
    features = Collections.unmodifiableMap(new TreeMap<>(features));
  }

  public static GpuTarget of(Gfx gfx) {
    return new GpuTarget(gfx.toString(), Map.of());
  }

  public static Optional<GpuTarget> parse(String text) {
    List<String> parts = Text.split(text.strip().toLowerCase(Locale.ROOT), ':');
    String processor = parts.getFirst();
    if (Gfx.parse(processor).isEmpty()
        && !GENERIC.matcher(processor).matches()
        && !processor.equals(SPIRV)) {
      return Optional.empty();
    }
    var features = new HashMap<String, Boolean>();
    for (String feature : parts.subList(1, parts.size())) {
      if (!FEATURE.matcher(feature).matches()
          || features.put(feature.substring(0, feature.length() - 1), feature.endsWith("+"))
              != null) {
        return Optional.empty();
      }
    }
    return Optional.of(new GpuTarget(processor, features));
  }

  /** The processors that a file's name mentions, such as gfx90a in TensileLibrary_gfx90a.dat. */
  public static List<GpuTarget> inFileName(String name) {
    var found = new ArrayList<GpuTarget>();
    for (Matcher word = IN_FILE_NAME.matcher(name); word.find(); ) {
      parse(word.group().replace('_', '-')).ifPresent(found::add);
    }
    return found;
  }

  /** Empty for generic and portable code, which is not for one GPU. */
  public Optional<Gfx> gfx() {
    return Gfx.parse(processor);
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
    if (code.processor.equals(processor) || code.processor.equals(SPIRV)) {
      return true;
    }
    if (!code.processor.endsWith("-generic")) {
      return false;
    }
    TargetFacts targets = Knowledge.current().targets();
    if (!targets.values(TargetFacts.Property.GENERIC).contains(code.processor)
        && processor.startsWith(code.processor.replace("-generic", "").replace("-", ""))) {
      throw new Undecided("gpuward does not know which GPUs " + code.processor + " stands for");
    }
    return gfx()
        .filter(
            gfx -> targets.valuesFor(gfx, TargetFacts.Property.GENERIC).contains(code.processor))
        .isPresent();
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
