package dev.gpuward.fleet.slurm;

import dev.gpuward.fleet.Health;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What to do about a node, given its health and what Slurm says of it.
 *
 * @param update the arguments for {@code scontrol update}; empty to leave the node as it is
 */
public record Drain(List<String> update, String why) {
  private static final String OURS = "gpuward: ";
  private static final int LONGEST_REASON = 240;
  private static final Set<String> DRAINED = Set.of("drain", "drng");
  private static final Set<String> IN_SERVICE =
      Set.of("idle", "alloc", "mix", "comp", "resv", "plnd", "maint", "unk");

  /** A node as sinfo shows it. The state is without its trailing marks, as the * of "idle*". */
  public record Standing(String state, Optional<String> reason) {
    /** From a line of {@code sinfo -o '%t %E'}. */
    public static Standing parse(String line) {
      String[] fields = line.strip().split(" ", 2);
      return new Standing(
          fields[0].replaceFirst("[^a-z]+$", ""),
          Arrays.stream(fields).skip(1).findFirst().filter(reason -> !reason.equals("none")));
    }
  }

  public static Drain decide(Health health, Standing node) {
    boolean drained = DRAINED.contains(node.state());
    String reason = node.reason().orElse("");
    if (health.state() == Health.State.UNKNOWN) {
      return leave("its health is unknown");
    }
    if (!drained && !IN_SERVICE.contains(node.state())) {
      return leave("it is " + node.state());
    }
    if ((drained || !reason.isEmpty()) && !reason.startsWith(OURS)) {
      return leave("its reason is not gpuward's");
    }
    if (drained && health.unchecked().stream().anyMatch(reason::contains)) {
      return leave("the fault that drained it could not be checked again");
    }
    if (health.state() == Health.State.FIT) {
      return drained ? new Drain(List.of("State=UNDRAIN"), "undrain") : leave("it is in service");
    }
    // scontrol drops quotes at the ends of a reason, which would then never match.
    String wanted = OURS + health.line(LONGEST_REASON).replace('"', '\'');
    return drained && reason.equals(wanted)
        ? leave("it is drained already")
        : new Drain(List.of("State=DRAIN", "Reason=" + wanted), "drain");
  }

  private static Drain leave(String why) {
    return new Drain(List.of(), why);
  }
}
