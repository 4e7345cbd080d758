package dev.gpuward.storage;

/** What one part of a volume allows. With a yes, the reason is a remark, or empty. */
public record Judgement(Fastpath fastpath, String why) {
  static final Judgement FINE = remark("");

  static Judgement remark(String remark) {
    return new Judgement(Fastpath.YES, remark);
  }

  static Judgement no(String why) {
    return new Judgement(Fastpath.NO, why);
  }

  static Judgement unverified(String why) {
    return new Judgement(Fastpath.UNVERIFIED, why);
  }

  static Judgement overRdma(String what) {
    return new Judgement(
        Fastpath.NEEDS_RDMA_CARD,
        what + " qualifies only with a hardware RDMA card, which was not checked");
  }

  /** The worse of the two; of equals, the first that has something to say. */
  Judgement and(Judgement other) {
    int order = other.fastpath.compareTo(fastpath);
    return order > 0 || (order == 0 && why.isEmpty()) ? other : this;
  }
}
