package dev.gpuward.lease.core;

import dev.gpuward.gpu.PciAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Something that happened, numbered in the one sequence of the daemon. */
public record Event(
    long sequence,
    Kind kind,
    List<PciAddress> cards,
    Optional<Long> lease,
    Optional<String> name,
    Optional<Long> bytes,
    String reason) {

  public enum Kind {
    WAITING("lease"),
    GRANTED("lease"),
    REFUSED("lease"),
    CANCELLED("lease"),
    DRAINING("lease"),
    DRAIN_CANCELLED("lease"),
    READY("lease"),
    YIELDED("lease"),
    UNLOADED("lease"),
    PARKED("lease"),
    PARK_REFUSED("lease"),
    RESUMED("lease"),
    RESUME_CANCELLED("lease"),
    UNPARKED("lease"),
    EVICTED("lease"),
    RELEASED("lease"),
    FREED("lease"),
    STUCK("lease"),
    WRITTEN_OFF("lease"),
    OVERRUN("lease"),
    STRAYED("lease"),
    ORPHANED("lease"),
    REATTACHED("lease"),
    SEEN("unleased"),
    GONE("unleased"),
    PASSTHROUGH("card"),
    RETURNED("card"),
    FAILED("probe"),
    RECOVERED("probe");

    private final String subject;

    Kind(String subject) {
      this.subject = subject;
    }

    /** Each lease has exactly one final event. */
    public boolean isFinal() {
      return this == REFUSED || this == CANCELLED || this == FREED || this == WRITTEN_OFF;
    }

    /** Whether it belongs in the daemon's own log too. */
    public boolean isTrouble() {
      return this == STUCK || this == WRITTEN_OFF || this == FAILED || this == RECOVERED;
    }

    @Override
    public String toString() {
      return subject + "." + name().toLowerCase(Locale.ROOT);
    }
  }
}
