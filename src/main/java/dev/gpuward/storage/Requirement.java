package dev.gpuward.storage;

import dev.gpuward.host.Fact;
import dev.gpuward.host.UnknownReason;
import java.util.Optional;

/**
 * One of the four things that the fastpath needs.
 *
 * @param holds empty if that is unknown
 * @param remedy empty if it holds
 */
public record Requirement(
    String key, String title, Optional<Boolean> holds, String evidence, Optional<String> remedy) {
  /** The fact's source is the evidence. */
  static Requirement of(
      String key, String title, Fact<Boolean> fact, String ifFalse, String ifUnknown) {
    Optional<Boolean> holds = fact.ifKnown();
    return new Requirement(
        key,
        title,
        holds,
        fact.whyUnknown().map(UnknownReason::reason).orElse(fact.source()),
        holds.isEmpty()
            ? Optional.of(ifUnknown)
            : holds.get() ? Optional.empty() : Optional.of(ifFalse));
  }

  public boolean isMet() {
    return holds.orElse(false);
  }
}
