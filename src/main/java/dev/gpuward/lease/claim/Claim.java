package dev.gpuward.lease.claim;

import dev.gpuward.base.Durations;
import java.util.List;

/**
 * A program that gets the card without asking.
 *
 * @param holds whether it takes the cards, or only has its memory named
 * @param linger how long a hold outlasts the program, which may be restarting
 * @param gpus selectors; none for every card
 */
public record Claim(
    String name, ProcessMatcher rule, boolean holds, long linger, List<String> gpus) {
  public static final long USUAL_LINGER = 15 * Durations.SECOND;
}
