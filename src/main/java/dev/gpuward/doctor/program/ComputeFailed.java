package dev.gpuward.doctor.program;

import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.knowledge.ErrorMessages;
import dev.gpuward.machine.Machine;
import dev.gpuward.machine.Trial;
import java.util.List;

/** The one check that tries the GPU rather than reading about it. */
final class ComputeFailed extends Rule {

  ComputeFailed() {
    super(
        new RuleInfo("compute-failed", RuleInfo.Area.SOFTWARE, "A test computation failed")
            .onlyWith(focus -> focus.trial().isPresent())
            .holdsWhen(
                "With --deep: your torch finds no GPU, or a small matrix product fails, crashes, hangs or comes out wrong on one.")
            .mendedBy("Mend any other finding first; else follow what it printed."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Trial trial = machine.focus().trial().orElseThrow();
    return each(
        Listing.of(trial.attempts(), trial.python()),
        attempt ->
            attempt.outcome() == Trial.Outcome.COMPUTED
                ? CLEAR
                : explain(attempt, trial.python()).found());
  }

  private static Fault explain(Trial.Attempt attempt, HostPath python) {
    String where = attempt.device().map(name -> " on " + name).orElse("");
    Fault fault =
        Fault.error(
                switch (attempt.outcome()) {
                  case NO_DEVICE -> "Your torch finds no GPU";
                  case WRONG_RESULT, COMPUTED -> "A test computation came out wrong" + where;
                  case FAILED -> "A test computation failed" + where;
                  case CRASHED -> "A test computation crashed" + where;
                  case HUNG -> "A test computation hung" + where;
                })
            .because("It got as far as " + attempt.stage(), python)
            .quoting(Listing.of(attempt.lastWords(), "its output"));
    ErrorMessages.in(String.join("\n", attempt.lastWords()))
        .forEach(message -> fault.because("That means that " + message.meaning(), "its output"));
    return fault
        .remedy("Mend any other finding first.")
        .remedy(
            switch (attempt.outcome()) {
              case WRONG_RESULT ->
                  "Distrust this GPU's results. Remove any HSA_OVERRIDE_GFX_VERSION and overclock, then suspect the card's memory.";
              case HUNG -> "Look for a reset in the kernel log, with `sudo gpuward`, and reboot.";
              default ->
                  attempt.stage().startsWith("importing")
                      ? "Install torch anew in a fresh environment."
                      : "Run it again with AMD_LOG_LEVEL=3, and the runtime says more.";
            });
  }
}
