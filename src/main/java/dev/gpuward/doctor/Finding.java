package dev.gpuward.doctor;

import java.util.List;

/** A fault as the engine weighed it. With no changes, its remedy is only printed. */
public record Finding(
    RuleInfo info,
    Severity severity,
    String title,
    List<Fault.Evidence> evidence,
    List<Fault.Step> steps,
    String afterwards,
    List<Change> changes) {
  public String id() {
    return info.id();
  }
}
