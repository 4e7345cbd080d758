package dev.gpuward.lease.probe;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.lease.core.Card;
import dev.gpuward.lease.core.Effect;
import dev.gpuward.lease.core.Lease;
import dev.gpuward.lease.core.Memory;
import dev.gpuward.lease.core.Sample;
import java.util.List;
import java.util.Optional;

/** Reads one card. Its methods may block for ever, and are called by one thread. */
public interface Probe {
  Card card();

  /**
   * Undecided, with the reason, unless the reading is whole and makes sense.
   *
   * @param holders the leases on this card, whose members are always read
   */
  Sample sample(Effect.Purpose purpose, List<Lease> holders) throws Undecided;

  /** Why it must not be read now: a virtual machine has it, or has not given all of it back. */
  default Optional<String> whyAway(List<Lease> holders) {
    return Optional.empty();
  }

  /** The used figure alone, where that is cheap enough to be read every few milliseconds. */
  Fact<Memory> usedMemory();

  /** Closes whatever keeps the card awake, because nothing has been asked for a while. */
  default void rest() {}

  /** The card is going to a virtual machine: close it, even at a cost to other cards. */
  default void evict() {
    rest();
  }
}
