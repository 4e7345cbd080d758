package dev.gpuward.storage;

import java.util.List;

/**
 * A block device and those beneath it.
 *
 * @param backing its kind, in the words of ais-check
 * @param detail such as a RAID level
 * @param own what this layer alone allows
 * @param whole what it allows with all beneath it
 * @param height the most layers between here and a disk, this one included
 */
public record Layer(
    String name,
    String backing,
    String detail,
    FastpathSupport own,
    List<Layer> below,
    FastpathSupport whole,
    int height) {
  /** The driver gives up on a deeper stack. */
  private static final int MOST_LAYERS = 4;

  static Layer of(
      String name, String backing, String detail, FastpathSupport allowance, List<Layer> below) {
    int height = 0;
    FastpathSupport beneath = FastpathSupport.FINE;
    for (Layer layer : below) {
      height = Math.max(height, layer.height + 1);
      beneath = beneath.and(layer.whole);
    }
    FastpathSupport own =
        height == MOST_LAYERS + 1
            ? allowance.and(
                FastpathSupport.no(
                    name
                        + " is "
                        + height
                        + " layers above its disk, and the driver follows "
                        + MOST_LAYERS))
            : allowance;
    return new Layer(name, backing, detail, own, below, own.and(beneath), height);
  }

  static Layer leaf(String name, String backing, FastpathSupport allowance) {
    return of(name, backing, "", allowance, List.of());
  }

  static Layer unknown(String name, String why) {
    return leaf(name, "?", FastpathSupport.unverified(why));
  }

  /** A partition stands for its disk. */
  Layer asPartition(String partition) {
    return new Layer(
        partition, backing, (detail + " partition of " + name).strip(), own, below, whole, height);
  }
}
