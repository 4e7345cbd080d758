package dev.gpuward.host;

/** Ends a line of reasoning that needed something unknown. */
public final class Undecided extends Exception {
  private static final long serialVersionUID = 1;
  private final transient UnknownReason why;

  public Undecided(UnknownReason cause) {
    super(cause.reason(), null, false, false);
    this.why = cause;
  }

  public Undecided(String reason) {
    this(UnknownReason.unavailable(reason));
  }

  public UnknownReason why() {
    return why;
  }
}
