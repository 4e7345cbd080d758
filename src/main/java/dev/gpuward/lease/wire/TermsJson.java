package dev.gpuward.lease.wire;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.lease.core.Conduct;
import dev.gpuward.lease.core.Priority;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.core.Terms;
import dev.gpuward.os.Signal;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The terms of a lease, as requests and the journal hold them. All but the name may be left out.
 */
public final class TermsJson {
  public static final int LONGEST_NAME = 128;

  /** Those with which a program can be asked to save its work and go. */
  public static final List<Signal> DRAIN_SIGNALS =
      List.of(Signal.TERM, Signal.INT, Signal.HUP, Signal.QUIT, Signal.USR1, Signal.USR2);

  private static final long LONGEST_TIME = Conduct.NO_LIMIT;

  /** The top class is for holds alone. */
  public static final List<Priority> PRIORITIES =
      List.of(Priority.FOREGROUND, Priority.INTERACTIVE, Priority.BATCH);

  private TermsJson() {}

  public static JsonObject write(Terms terms, JsonObject into) {
    return into.put("name", terms.name())
        .put("priority", terms.priority())
        .put("needs_bytes", terms.needs())
        .put("pinned", terms.pinned())
        .put("wait_if_contested", terms.waitsIfContested())
        .put("wait_ms", terms.patience())
        .put("drain_signal", terms.drainSignal())
        .put("grace_ms", terms.grace())
        .put("role", terms.conduct().role())
        .put("park", terms.conduct().parks())
        .put("drain_max_ms", terms.conduct().drainMax())
        .put("drains_nobody", terms.conduct().drainsNobody())
        .put("drivers", new TreeMap<>(terms.conduct().drivers()));
  }

  public static Terms read(JsonValue json) {
    String name = json.get("name").text();
    if (name.isBlank() || name.length() > LONGEST_NAME) {
      throw json.get("name").invalid("must have 1 to " + LONGEST_NAME + " characters");
    }
    Conduct conduct = conduct(json);
    Optional<Long> patience = json.find("wait_ms").map(value -> value.whole(0, LONGEST_TIME));
    if (conduct.role().isHold()) {
      return Terms.ofHold(name, conduct, patience);
    }
    return new Terms(
        name,
        json.find("priority")
            .map(value -> value.oneOf(PRIORITIES.toArray(Priority[]::new)))
            .orElse(Priority.INTERACTIVE),
        json.find("needs_bytes").map(value -> value.whole(1, Sizes.LARGEST)),
        json.isSet("pinned"),
        json.isSet("wait_if_contested"),
        patience,
        json.find("drain_signal")
            .map(value -> value.oneOf(DRAIN_SIGNALS.toArray(Signal[]::new)))
            .orElse(Signal.TERM),
        json.find("grace_ms")
            .map(value -> value.whole(0, LONGEST_TIME))
            .orElse(Terms.DEFAULT_GRACE),
        conduct);
  }

  private static Conduct conduct(JsonValue json) {
    var drivers = new TreeMap<PciAddress, String>();
    json.find("drivers")
        .ifPresent(
            all ->
                all.fields()
                    .forEach(
                        (pci, driver) ->
                            drivers.put(
                                PciAddress.parse(pci)
                                    .orElseThrow(
                                        () -> driver.invalid("must be under a PCI address")),
                                driver.text())));
    return new Conduct(
        json.find("role").map(value -> value.oneOf(Role.values())).orElse(Role.JOB),
        json.isSet("park"),
        json.find("drain_max_ms").map(value -> value.whole(0, LONGEST_TIME)),
        json.isSet("drains_nobody"),
        drivers);
  }
}
