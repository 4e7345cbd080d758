package dev.gpuward.lease.wire;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.lease.core.Priority;
import dev.gpuward.lease.core.Terms;
import dev.gpuward.os.Signal;
import java.util.List;

/**
 * The terms of a lease, as requests and the journal hold them. All but the name may be left out.
 */
public final class TermsJson {
  public static final int LONGEST_NAME = 128;

  /** Those with which a program can be asked to save its work and go. */
  public static final List<Signal> DRAIN_SIGNALS =
      List.of(Signal.TERM, Signal.INT, Signal.HUP, Signal.QUIT, Signal.USR1, Signal.USR2);

  private static final long LONGEST_TIME = 1L << 50;

  private TermsJson() {}

  public static JsonObject write(Terms terms, JsonObject into) {
    return into.put("name", terms.name())
        .put("priority", terms.priority())
        .put("needs_bytes", terms.needs())
        .put("pinned", terms.pinned())
        .put("wait_if_contested", terms.waitsIfContested())
        .put("wait_ms", terms.patience())
        .put("drain_signal", terms.drainSignal())
        .put("grace_ms", terms.grace());
  }

  public static Terms read(JsonValue json) {
    String name = json.get("name").text();
    if (name.isBlank() || name.length() > LONGEST_NAME) {
      throw json.get("name").invalid("must have 1 to " + LONGEST_NAME + " characters");
    }
    return new Terms(
        name,
        json.find("priority")
            .map(value -> value.oneOf(Priority.values()))
            .orElse(Priority.INTERACTIVE),
        json.find("needs_bytes").map(value -> value.whole(1, Sizes.LARGEST)),
        json.isSet("pinned"),
        json.isSet("wait_if_contested"),
        json.find("wait_ms").map(value -> value.whole(0, LONGEST_TIME)),
        json.find("drain_signal")
            .map(value -> value.oneOf(DRAIN_SIGNALS.toArray(Signal[]::new)))
            .orElse(Signal.TERM),
        json.find("grace_ms")
            .map(value -> value.whole(0, LONGEST_TIME))
            .orElse(Terms.DEFAULT_GRACE));
  }
}
