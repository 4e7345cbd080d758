package dev.gpuward.survey.sample;

import dev.gpuward.base.Sizes;
import dev.gpuward.host.Fact;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.knowledge.Knowledge;

/** An AMD GPU to put in a made-up machine. */
public record Model(String name, int deviceId, long vramBytes) {
  public static final Model RX_7900_XTX = new Model("Radeon RX 7900 XTX", 0x744c, 24 * Sizes.GIB);
  public static final Model RX_6700_XT = new Model("Radeon RX 6700 XT", 0x73df, 12 * Sizes.GIB);
  public static final Model RX_9070_XT = new Model("Radeon RX 9070 XT", 0x7550, 16 * Sizes.GIB);
  public static final Model HD_7870 = new Model("Radeon HD 7870", 0x6818, 2 * Sizes.GIB);
  public static final Model MI300X = new Model("Instinct MI300X", 0x74a1, 192 * Sizes.GIB);
  public static final Model STRIX_HALO = new Model("Radeon 8060S", 0x1586, 512 * Sizes.MIB);
  public static final Model RAPHAEL = new Model("Radeon Graphics", 0x164e, 512 * Sizes.MIB);

  public Gfx gfx() {
    return Knowledge.current().gpus().of(Fact.known(deviceId, name)).ifKnown().orElseThrow().gfx();
  }
}
