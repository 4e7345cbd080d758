package dev.gpuward.lane.workflow;

import dev.gpuward.base.Text;
import dev.gpuward.host.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a workflow with lanes must have: a report that misses none, and a queue of its own. */
final class WorkflowRules {
  private final Workflow workflow;
  private final List<Violation> violations = new ArrayList<>();

  WorkflowRules(Workflow workflow) {
    this.workflow = workflow;
  }

  List<Violation> check(List<Workflow> all) {
    if (workflow.reports().isEmpty()) {
      add(
          workflow.root().get("jobs"),
          "report",
          "no job runs `gpuward lane report`, so a failed or dropped lane would not show");
    }
    workflow.reports().forEach(this::report);
    for (Lane job : workflow.jobs()) {
      boolean servesLanes =
          workflow.reported().stream()
              .anyMatch(
                  lane ->
                      lane.jobId().equals(job.jobId())
                          || workflow.needs(lane.jobId()).contains(job.jobId())
                          || workflow.needs(job.jobId()).contains(lane.jobId()));
      if (!servesLanes && job.call("report").isEmpty()) {
        add(
            job.job(),
            "own-workflow",
            job.jobId()
                + " shares a workflow with self-hosted lanes, so an offline runner would stall its next run. Move it to another");
      }
    }
    Yaml concurrency = workflow.root().get("concurrency");
    if (workflow.group().isEmpty()
        && !workflow.lanes().stream().allMatch(lane -> lane.job().has("concurrency"))) {
      add(
          concurrency,
          "concurrency",
          "there is no concurrency group, so runs pile up behind an offline runner");
    }
    for (Workflow other : all) {
      if (!other.file().equals(workflow.file())
          && !other.group().isEmpty()
          && other.group().equals(workflow.group())) {
        add(
            concurrency,
            "concurrency",
            "the concurrency group is shared with "
                + other.fileName()
                + ", which an offline runner would stall");
      }
    }
    return violations;
  }

  private void report(Lane report) {
    Yaml job = report.job();
    if (!LaneRules.runsAlways(job)) {
      add(
          job.get("if"),
          "report",
          report.jobId() + " lacks `if: always()`, so it is skipped when a lane fails");
    }
    LaneInvocation call = report.call("report").orElseThrow();
    List<String> files = call.values("--workflow");
    List<String> listed = call.values("--lanes");
    boolean derived =
        files.stream().anyMatch(file -> ("/" + file).endsWith("/" + workflow.fileName()));
    if (!derived && listed.isEmpty()) {
      add(
          call.step(),
          "report-lanes",
          "the report does not declare this workflow's lanes. Add --workflow .github/workflows/"
              + workflow.fileName());
    }
    String only = String.join(",", call.values("--only"));
    if (isFixed(only, call, job)) {
      add(
          call.step(),
          "report-lanes",
          "--only "
              + only
              + " is fixed, so no other lane is ever missed. Take it from the dispatch input");
    }
    List<Yaml> downloads =
        job.get("steps").items().stream()
            .filter(step -> step.get("uses").text().startsWith("actions/download-artifact@"))
            .toList();
    for (Lane lane : workflow.reported()) {
      List<String> artifacts = lane.uploads().stream().map(Lane::artifactName).toList();
      if (!downloads.isEmpty()
          && !artifacts.isEmpty()
          && !lane.jobId().equals(report.jobId())
          && artifacts.stream()
              .noneMatch(name -> downloads.stream().anyMatch(step -> fetches(step, name)))) {
        add(
            downloads.getFirst(),
            "download",
            report.jobId()
                + " does not download "
                + Text.and(artifacts)
                + ", which "
                + lane.name()
                + " uploads");
      }
      if (!lane.jobId().equals(report.jobId())
          && !workflow.needs(report.jobId()).contains(lane.jobId())) {
        add(
            job.get("needs"),
            "report",
            report.jobId()
                + " does not need "
                + lane.jobId()
                + ", so it may run before that lane ends");
      }
      if (!derived && !listed.isEmpty() && !listed.contains(lane.name())) {
        add(
            call.step(),
            "report-lanes",
            "--lanes lacks " + lane.name() + ". Use --workflow, which needs no list");
      }
    }
  }

  /** Whether --only is written out, in the call or in the variable that it names. */
  private boolean isFixed(String only, LaneInvocation call, Yaml job) {
    Matcher variable = Pattern.compile("\\$(?:env:)?\\{?(\\w+)}?").matcher(only);
    String value =
        !variable.matches()
            ? only
            : Stream.of(call.step(), job, workflow.root())
                .map(scope -> scope.get("env"))
                .filter(env -> env.has(variable.group(1)))
                .map(env -> env.get(variable.group(1)).text())
                .findFirst()
                .orElse("");
    return !value.isEmpty() && !value.contains("$") && !value.contains("%");
  }

  /** An expression, or a glob with more than *, is given the benefit of the doubt. */
  private static boolean fetches(Yaml download, String artifact) {
    Yaml with = download.get("with");
    String wanted = with.get(with.has("name") ? "name" : "pattern").text();
    if (wanted.isEmpty() || wanted.chars().anyMatch(c -> "$?[{(!".indexOf(c) >= 0)) {
      return true;
    }
    int computed = artifact.indexOf("${{");
    if (computed < 0) {
      return Glob.matches(wanted, artifact);
    }
    String start = artifact.substring(0, computed);
    String wantedStart = Text.split(wanted, '*').getFirst();
    return start.startsWith(wantedStart) || wantedStart.startsWith(start);
  }

  private void add(Yaml place, String rule, String message) {
    violations.add(place.violation(rule, message));
  }
}
