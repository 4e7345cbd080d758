package dev.gpuward.storage;

/** Whether data can go straight to the GPU, from best to worst. */
public enum Fastpath {
  YES,
  /** All that the host can show is in order, and the rest is up to the network card. */
  NEEDS_RDMA_CARD,
  UNVERIFIED,
  NO;

  @Override
  public String toString() {
    return this == YES ? "yes" : this == NO ? "no" : "unverified";
  }
}
