package dev.gpuward.host;

import java.util.Locale;

/** Why something is unknown. The kind matters, since a refusal is evidence for some rules. */
public record Gap(Kind kind, String reason) {
  public enum Kind {
    REFUSED,
    NOT_CAPTURED,
    TIMED_OUT,
    GARBLED,
    /** It could not be asked, or was left alone on purpose. */
    UNAVAILABLE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Gap refused(Object what) {
    return new Gap(Kind.REFUSED, what + " may not be read by this user");
  }

  public static Gap notCaptured(Object what) {
    return new Gap(Kind.NOT_CAPTURED, what + " is not in the capture");
  }

  public static Gap timedOut(Object what) {
    return new Gap(Kind.TIMED_OUT, what + " did not answer in time");
  }

  public static Gap garbled(Object what) {
    return new Gap(Kind.GARBLED, what + " could not be understood");
  }

  public static Gap unavailable(String reason) {
    return new Gap(Kind.UNAVAILABLE, reason);
  }
}
