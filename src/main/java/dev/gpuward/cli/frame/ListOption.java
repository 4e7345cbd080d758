package dev.gpuward.cli.frame;

/**
 * An option that may be repeated, and whose every value may be several with commas between them.
 */
public record ListOption(String spelling, String label) implements Option {
  @Override
  public Usage.Takes takes() {
    return Usage.Takes.LIST;
  }
}
