package dev.gpuward.gpu;

import dev.gpuward.host.Fact;
import dev.gpuward.host.UnknownReason;

/** A GPU's state at one moment. Sizes are in bytes. */
public record Readings(
    Fact<Boolean> asleep,
    Pool vram,
    Pool gtt,
    Fact<Long> busyPercent,
    Fact<Double> celsius,
    Fact<Double> watts) {
  /** VRAM is the GPU's own memory; GTT is system memory that it may borrow. */
  public record Pool(Fact<Long> total, Fact<Long> used) {}

  /** For a GPU of which nothing can be read. */
  static Readings unknown(Fact<Boolean> asleep, UnknownReason why, String source) {
    var pool = new Pool(Fact.unknown(why, source), Fact.unknown(why, source));
    return new Readings(
        asleep,
        pool,
        pool,
        Fact.unknown(why, source),
        Fact.unknown(why, source),
        Fact.unknown(why, source));
  }
}
