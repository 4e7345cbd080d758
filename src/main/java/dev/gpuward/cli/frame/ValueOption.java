package dev.gpuward.cli.frame;

/** An option that takes one value. If the value may be left out, it is then the empty text. */
public record ValueOption(String spelling, String label, boolean mayBeLeftOut) implements Option {
  public ValueOption(String spelling, String label) {
    this(spelling, label, false);
  }

  @Override
  public Usage.Takes takes() {
    return mayBeLeftOut ? Usage.Takes.ONE_OR_NOTHING : Usage.Takes.ONE;
  }
}
