package dev.gpuward.lane.workflow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a workflow with lanes must have: a report that misses none, and a queue of its own. */
final class WorkflowRules {
  private final Workflow workflow;
  private final List<Breach> breaches = new ArrayList<>();

  WorkflowRules(Workflow workflow) {
    this.workflow = workflow;
  }

  List<Breach> check(List<Workflow> all) {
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
                          || needs(lane.jobId()).contains(job.jobId())
                          || needs(job.jobId()).contains(lane.jobId()));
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
    return breaches;
  }

  private void report(Lane report) {
    Yaml job = report.job();
    if (!LaneRules.runsAlways(job)) {
      add(
          job.get("if"),
          "report",
          report.jobId() + " lacks `if: always()`, so it is skipped when a lane fails");
    }
    Call call = report.call("report").orElseThrow();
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
    for (Lane lane : workflow.reported()) {
      if (!lane.jobId().equals(report.jobId()) && !needs(report.jobId()).contains(lane.jobId())) {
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

  /** The jobs that one waits for, at any remove. */
  private Set<String> needs(String id) {
    var found = new HashSet<String>();
    var queue = new ArrayDeque<>(List.of(id));
    while (!queue.isEmpty()) {
      workflow.root().get("jobs").get(queue.pop()).get("needs").texts().stream()
          .filter(found::add)
          .forEach(queue::add);
    }
    return found;
  }

  private void add(Yaml place, String rule, String message) {
    breaches.add(place.breach(rule, message));
  }
}
