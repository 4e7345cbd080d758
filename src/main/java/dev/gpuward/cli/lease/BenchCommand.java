package dev.gpuward.cli.lease;

import dev.gpuward.cli.frame.LenientGroup;
import dev.gpuward.cli.frame.Verb;

/** gpuward bench. */
public final class BenchCommand extends LenientGroup {
  public BenchCommand() {
    super(
        "bench",
        "1..*",
        new Verb("swap", "Time two programs that hand a card back and forth.", BenchSwap::new),
        new Verb(
            "allocation",
            "Read the cards and their clients, or prove leasing with a real allocation.",
            BenchAllocation::new));
  }

  /** A stray word may be a misspelt --allow-allocation, without which nothing is proved. */
  @Override
  protected boolean mayIgnore(String action, String word) {
    return word.startsWith("--");
  }
}
