package dev.gpuward.lease.core;

import dev.gpuward.base.Sizes;

/** Bytes in a card's two pools, which are never added to each other. Only an APU's GTT counts. */
public record Memory(long vram, long gtt) {
  public static final Memory NONE = new Memory(0, 0);

  public static Memory ofVram(long bytes) {
    return new Memory(bytes, 0);
  }

  public Memory plus(Memory other) {
    return new Memory(vram + other.vram, gtt + other.gtt);
  }

  /** Never below 0. */
  public Memory minus(Memory other) {
    return new Memory(Math.max(0, vram - other.vram), Math.max(0, gtt - other.gtt));
  }

  public Memory min(Memory other) {
    return new Memory(Math.min(vram, other.vram), Math.min(gtt, other.gtt));
  }

  public Memory max(Memory other) {
    return new Memory(Math.max(vram, other.vram), Math.max(gtt, other.gtt));
  }

  /** Whether either pool is more than {@code slack} above the other's. */
  public boolean exceeds(Memory other, long slack) {
    return vram > other.vram + slack || gtt > other.gtt + slack;
  }

  /** The bytes in the fuller pool. */
  public long most() {
    return Math.max(vram, gtt);
  }

  @Override
  public String toString() {
    if (gtt == 0) {
      return Sizes.format(vram);
    }
    return (vram == 0 ? "" : Sizes.format(vram) + " of VRAM and ") + Sizes.format(gtt) + " of GTT";
  }
}
