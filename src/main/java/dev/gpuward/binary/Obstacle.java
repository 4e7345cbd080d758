package dev.gpuward.binary;

import dev.gpuward.host.HostPath;
import java.util.Locale;

/**
 * Why a program cannot load, or cannot use the GPU.
 *
 * @param sentence says it in full, with a capital only where a name has one, and no full stop
 * @param library the name that was asked for
 * @param neededBy the file that asked; the program itself if the fault is its own
 */
public record Obstacle(Kind kind, String sentence, String library, HostPath neededBy) {
  public enum Kind {
    MISSING,
    TOO_OLD,
    OTHER_GPU,
    WRONG_MACHINE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
