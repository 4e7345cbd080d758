package dev.gpuward.storage;

/** What one part of a volume allows. With a yes, the reason is a remark, or empty. */
public record FastpathSupport(Fastpath fastpath, String why) {
  static final FastpathSupport FINE = remark("");

  static FastpathSupport remark(String remark) {
    return new FastpathSupport(Fastpath.YES, remark);
  }

  static FastpathSupport no(String why) {
    return new FastpathSupport(Fastpath.NO, why);
  }

  static FastpathSupport unverified(String why) {
    return new FastpathSupport(Fastpath.UNVERIFIED, why);
  }

  static FastpathSupport overRdma(String what) {
    return new FastpathSupport(
        Fastpath.NEEDS_RDMA_CARD,
        what + " qualifies only with a hardware RDMA card, which was not checked");
  }

  /** The worse of the two; of equals, the first that has something to say. */
  FastpathSupport and(FastpathSupport other) {
    int order = other.fastpath.compareTo(fastpath);
    return order > 0 || (order == 0 && why.isEmpty()) ? other : this;
  }
}
