package dev.gpuward.storage;

/** What one part of a volume allows. With a yes, the reason is a remark, or empty. */
public record Allowance(Fastpath fastpath, String why) {
  static final Allowance FINE = remark("");

  static Allowance remark(String remark) {
    return new Allowance(Fastpath.YES, remark);
  }

  static Allowance no(String why) {
    return new Allowance(Fastpath.NO, why);
  }

  static Allowance unverified(String why) {
    return new Allowance(Fastpath.UNVERIFIED, why);
  }

  static Allowance overRdma(String what) {
    return new Allowance(
        Fastpath.NEEDS_RDMA_CARD,
        what + " qualifies only with a hardware RDMA card, which was not checked");
  }

  /** The worse of the two; of equals, the first that has something to say. */
  Allowance and(Allowance other) {
    int order = other.fastpath.compareTo(fastpath);
    return order > 0 || (order == 0 && why.isEmpty()) ? other : this;
  }
}
