package dev.gpuward.host;

/** Ends a line of reasoning that needed something unknown. */
public final class Undecided extends Exception {
  private static final long serialVersionUID = 1;
  private final transient Gap gap;

  public Undecided(Gap gap) {
    super(gap.reason(), null, false, false);
    this.gap = gap;
  }

  public Undecided(String reason) {
    this(Gap.unavailable(reason));
  }

  public Gap gap() {
    return gap;
  }
}
