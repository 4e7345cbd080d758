package dev.gpuward.host;

import java.util.Locale;

/** Why something is unknown. The kind matters, since a refusal is evidence for some rules. */
public record UnknownReason(Kind kind, String reason) {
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

  public static UnknownReason refused(Object what) {
    return new UnknownReason(Kind.REFUSED, what + " may not be read by this user");
  }

  public static UnknownReason notCaptured(Object what) {
    return new UnknownReason(Kind.NOT_CAPTURED, what + " is not in the capture");
  }

  public static UnknownReason timedOut(Object what) {
    return new UnknownReason(Kind.TIMED_OUT, what + " did not answer in time");
  }

  public static UnknownReason garbled(Object what) {
    return new UnknownReason(Kind.GARBLED, what + " could not be understood");
  }

  public static UnknownReason unavailable(String reason) {
    return new UnknownReason(Kind.UNAVAILABLE, reason);
  }
}
