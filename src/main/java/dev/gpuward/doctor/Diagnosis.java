package dev.gpuward.doctor;

import dev.gpuward.host.UnknownReason;
import dev.gpuward.knowledge.ErrorMessages;
import java.util.List;
import java.util.Optional;

/**
 * What the doctor concluded.
 *
 * @param summary the verdict as one sentence
 * @param findings errors and warnings, the likeliest root cause first
 * @param checks every entry that ran
 * @param ignored the ids that the user had skipped
 * @param symptoms the well-known messages in the symptom that no finding explains
 */
public record Diagnosis(
    Verdict verdict,
    String summary,
    List<Finding> findings,
    List<Finding> hints,
    List<Outcome> checks,
    List<String> ignored,
    List<ErrorMessages.Message> symptoms) {
  /** One rule's own result, before findings that follow from others are dropped. */
  public record Outcome(RuleInfo info, boolean holds, Optional<UnknownReason> undecided) {}

  public List<Outcome> undecided() {
    return checks.stream().filter(check -> check.undecided().isPresent()).toList();
  }

  /** Whether that rule ran and found nothing. */
  public boolean ruledOut(String id) {
    return checks.stream()
        .anyMatch(
            check -> check.info().id().equals(id) && !check.holds() && check.undecided().isEmpty());
  }
}
