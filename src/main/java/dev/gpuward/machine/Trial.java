package dev.gpuward.machine;

import dev.gpuward.host.HostPath;
import java.util.List;
import java.util.Optional;

/** What came of a tiny computation on each GPU, run with the person's own Python. */
public record Trial(HostPath python, List<Attempt> attempts) {
  public enum Outcome {
    COMPUTED,
    WRONG_RESULT,
    NO_DEVICE,
    FAILED,
    CRASHED,
    HUNG
  }

  /**
   * One child process.
   *
   * @param stage what it was doing at its end, such as "importing torch"
   * @param lastWords the end of what it printed
   */
  public record Attempt(
      Outcome outcome, Optional<String> device, String stage, List<String> lastWords) {}

  public boolean passed() {
    return attempts.stream().allMatch(attempt -> attempt.outcome() == Outcome.COMPUTED);
  }

  public List<String> devices() {
    return attempts.stream().flatMap(attempt -> attempt.device().stream()).toList();
  }
}
