package dev.gpuward.cli.frame;

/** An option that takes no value. */
public record Flag(String spelling) implements Option {
  public static final Flag JSON = new Flag("--json");

  @Override
  public String label() {
    return "";
  }

  @Override
  public Usage.Takes takes() {
    return Usage.Takes.NOTHING;
  }
}
