package dev.gpuward.doctor;

import java.util.Set;

/**
 * What the user asks of the doctor.
 *
 * @param only ids of the entries to run; empty for all
 */
public record Inquiry(String symptom, Set<String> only, Set<String> ignored) {
  public static final Inquiry EVERYTHING = new Inquiry("", Set.of(), Set.of());

  boolean includes(RuleInfo info) {
    return (only.isEmpty() || only.contains(info.id())) && !ignored.contains(info.id());
  }
}
