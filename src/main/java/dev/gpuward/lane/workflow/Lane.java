package dev.gpuward.lane.workflow;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Sizes;
import dev.gpuward.lane.platform.Accelerator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A job, or one combination of its matrix, that runs on the project's own hardware.
 *
 * @param job with the matrix's values put in
 */
record Lane(String jobId, Yaml job) {
  /** Labels that say nothing of which GPU a runner has. */
  private static final Pattern GENERIC =
      Pattern.compile(
          "self-hosted|linux|windows|macos|wsl2?|x64|x86_64|arm64|arm|(?:(?:amd|nvidia|rocm|cuda)[-_]?)?(?:gpus?)?");

  /** What its platform.json will call it. */
  String name() {
    return option("platform", "--lane").stream().findFirst().orElse(jobId);
  }

  Optional<LaneInvocation> call(String action) {
    return LaneInvocation.in(job, action);
  }

  List<String> option(String action, String option) {
    return call(action).map(found -> found.values(option)).orElse(List.of());
  }

  /** In lower case, as GitHub compares them. A runner group is "group:NAME". */
  List<String> labels() {
    Yaml runsOn = job.get("runs-on");
    return Stream.concat(
            (runsOn.has("labels") ? runsOn.get("labels") : runsOn).texts().stream(),
            runsOn.get("group").texts().stream().map(group -> "group:" + group))
        .map(label -> label.toLowerCase(Locale.ROOT))
        .toList();
  }

  List<String> hardwareLabels() {
    return labels().stream().filter(label -> !GENERIC.matcher(label).matches()).toList();
  }

  boolean hasLabelsOf(Lane other) {
    return Set.copyOf(labels()).equals(Set.copyOf(other.labels()));
  }

  /** The hardware that it expects, in one spelling. */
  List<String> expects() {
    return option("platform", "--expect").stream()
        .map(form -> Accelerator.parse(form).map(Accelerator::fullName).orElse(form))
        .sorted()
        .toList();
  }

  /** A hosted job that is a lane in the report only, such as one with no GPU, is not hardware. */
  boolean isHardware() {
    return labels().contains("self-hosted")
        || call("preflight").isPresent()
        || expects().stream().anyMatch(kind -> !kind.equals("nogpu"));
  }

  List<Yaml> uploads() {
    return job.get("steps").items().stream()
        .filter(step -> step.get("uses").text().startsWith("actions/upload-artifact@"))
        .toList();
  }

  static String artifactName(Yaml upload) {
    return upload.get("with").has("name") ? upload.get("with").get("name").text() : "artifact";
  }

  /** "yes", "no", or "depends" where an expression decides. */
  String blocking() {
    return switch (job.get("continue-on-error")
        .text()
        .replaceAll("[\\s${}]", "")
        .toLowerCase(Locale.ROOT)) {
      case "", "false" -> "yes";
      case "true" -> "no";
      default -> "depends";
    };
  }

  /** Whether continue-on-error surely makes it advisory. */
  boolean isExcused() {
    return blocking().equals("no");
  }

  /** How long it may take and wait, with each duration in one spelling. */
  Map<String, String> timeBudgets() {
    var budgets = new TreeMap<>(Map.of("timeout-minutes", job.get("timeout-minutes").text()));
    for (String option : List.of("--wait", "--every", "--query-timeout")) {
      budgets.put(option, budget(option, text -> Durations.format(Durations.parse(option, text))));
    }
    return budgets;
  }

  /** Those, and the ones that may differ between kinds of hardware. */
  Map<String, String> budgets() {
    Map<String, String> budgets = timeBudgets();
    budgets.put(
        "--min-free", budget("--min-free", text -> Sizes.format(Sizes.parse("--min-free", text))));
    budgets.put("--advisory", isAdvisory("preflight") ? "on" : "off");
    budgets.put("lane platform --advisory", isAdvisory("platform") ? "on" : "off");
    return budgets;
  }

  private String budget(String option, UnaryOperator<String> respell) {
    String typed = String.join(",", option("preflight", option));
    try {
      return typed.isEmpty() ? "the default" : respell.apply(typed);
    } catch (Failure notLiteral) {
      return typed;
    }
  }

  boolean isAdvisory(String action) {
    return call(action).filter(call -> call.has("--advisory")).isPresent();
  }

  List<LaneInvocation> judges() {
    return job.get("steps").items().stream()
        .flatMap(step -> LaneInvocation.inStep(step, "judge").stream())
        .toList();
  }

  /** How many judgements a whole run records at least. A step with a condition may be left out. */
  int judgeSteps() {
    long certain =
        job.get("steps").items().stream()
            .filter(
                step ->
                    LaneInvocation.inStep(step, "judge").stream()
                        .anyMatch(call -> call.has("--platform")))
            .map(step -> step.get("if").text().replaceAll("[\\s${}]", ""))
            .filter(Set.of("", "always()", "success()", "!cancelled()")::contains)
            .count();
    return judges().isEmpty() ? 0 : (int) Math.max(1, certain);
  }

  /** The steps that every lane has, in its order. */
  List<String> stepOrder() {
    var order = new ArrayList<String>();
    for (Yaml step : job.get("steps").items()) {
      if (step.has("uses")) {
        order.add(step.get("uses").text().replaceFirst("@.*", ""));
      }
      Stream.of("platform", "preflight", "judge")
          .filter(action -> call(action).filter(call -> call.step().equals(step)).isPresent())
          .forEach(action -> order.add("lane " + action));
    }
    return order.stream().distinct().toList();
  }
}
