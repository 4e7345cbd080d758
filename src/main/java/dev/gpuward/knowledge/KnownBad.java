package dev.gpuward.knowledge;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A row of the table known-bad: releases that do not work, alone or together. The head of the table
 * says what each column means.
 */
public record KnownBad(
    Check check,
    Level severity,
    TargetPatterns targets,
    Releases rocm,
    Releases kernel,
    Releases adrenalin,
    List<Long> schedulerFirmware,
    Set<Condition> conditions,
    Remedy change,
    String title,
    String advice,
    String source) {
  public enum Check {
    FIRMWARE_KNOWN_BAD,
    APU_RUNTIME_KERNEL,
    WINDOWS_KNOWN_PAIR,
    KNOWN_BAD_RELEASE,
    STORAGE
  }

  public enum Level {
    ERROR,
    WARNING
  }

  public enum Condition {
    DISCRETE("the GPU is discrete"),
    KERNEL_DRIVER("the driver is the kernel's own"),
    OVERRIDE("the target is overridden"),
    FIXED_KERNEL("the kernel has the fixes for this GPU"),
    UNFIXED_KERNEL("the kernel lacks the fixes for this GPU"),
    NOT_OEM("it is no OEM kernel"),
    APPLICATION("a program runs on that ROCm"),
    AMD_BUILD("that ROCm is not the distribution's"),
    ZLUDA("ZLUDA is in use");

    private final String words;

    Condition(String words) {
      this.words = words;
    }
  }

  /** What the user must change. */
  public enum Remedy {
    UPGRADE,
    DOWNGRADE,
    KERNEL,
    FIRMWARE,
    DRIVER
  }

  static List<KnownBad> read(DataTable table) {
    return table
        .rows(
            "check",
            "severity",
            "targets",
            "rocm",
            "kernel",
            "adrenalin",
            "mes",
            "with",
            "change",
            "title",
            "advice")
        .stream()
        .map(KnownBad::read)
        .toList();
  }

  private static KnownBad read(DataTable.Row row) {
    var bad =
        new KnownBad(
            row.choice("check", Check.values()),
            row.choice("severity", Level.values()),
            TargetPatterns.in(row, "targets"),
            Releases.in(row, "rocm"),
            Releases.in(row, "kernel"),
            Releases.in(row, "adrenalin"),
            row.list("mes", Numbers::hex, "a number in hex, such as 0x83"),
            row.choices("with", Condition.values()),
            row.choice("change", Remedy.values()),
            row.text("title"),
            row.text("advice"),
            row.text("source"));
    boolean namesMoreThanKernel =
        !bad.rocm.isEmpty() || !bad.adrenalin.isEmpty() || !bad.schedulerFirmware.isEmpty();
    if (bad.kernel.isEmpty() && !namesMoreThanKernel) {
      throw row.invalid("the row names no release, so it would hold on every machine");
    }
    if (bad.check == Check.STORAGE
        && (namesMoreThanKernel || !bad.targets.isEmpty() || !bad.conditions.isEmpty())) {
      throw row.invalid("a row for storage can name only a kernel");
    }
    if (bad.rocm.isEmpty() && (bad.has(Condition.APPLICATION) || bad.has(Condition.AMD_BUILD))) {
      throw row.invalid("application and amd-build are about a ROCm, and the row names none");
    }
    return bad;
  }

  public boolean has(Condition condition) {
    return conditions.contains(condition);
  }

  /** When the row holds, as one sentence for the catalog. */
  public String describe() {
    var parts = new ArrayList<String>();
    if (!rocm.isEmpty()) {
      parts.add("ROCm " + rocm);
    }
    if (!kernel.isEmpty()) {
      parts.add("kernel " + kernel);
    }
    if (!adrenalin.isEmpty()) {
      parts.add("Adrenalin " + adrenalin);
    }
    if (!schedulerFirmware.isEmpty()) {
      parts.add(
          "MES firmware "
              + Text.or(
                  schedulerFirmware.stream()
                      .map(version -> "0x" + Long.toHexString(version))
                      .toList()));
    }
    List<String> words = conditions.stream().sorted().map(condition -> condition.words).toList();
    return (targets.isEmpty() ? "Any AMD GPU" : "A " + targets + " GPU")
        + " has "
        + String.join(" with ", parts)
        + (words.isEmpty() ? "" : ", while " + Text.and(words))
        + ".";
  }
}
