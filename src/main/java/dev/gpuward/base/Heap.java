package dev.gpuward.base;

/**
 * Keeps a long-lived process small. The serial collector would rather grow than collect old
 * garbage.
 */
public final class Heap {
  private long size = Runtime.getRuntime().totalMemory();

  public void collectIfGrown() {
    if (Runtime.getRuntime().totalMemory() > size) {
      System.gc();
      size = Runtime.getRuntime().totalMemory();
    }
  }
}
