package dev.gpuward.lane.verdict;

import java.util.Locale;

/** What one test should do on one platform. The bug and the reason may be empty. */
public record Expected(Kind kind, String bug, String reason, boolean flaky) {
  static final Expected PASS = new Expected(Kind.PASS, "", "", false);

  public enum Kind {
    PASS,
    XFAIL,
    SKIP;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
