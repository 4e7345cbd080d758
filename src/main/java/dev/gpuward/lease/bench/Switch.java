package dev.gpuward.lease.bench;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * One change of holder.
 *
 * @param start cold, reloaded or resumed
 * @param millis the length of each phase that it had
 */
public record Switch(
    String to, String start, Map<Part, Double> millis, Optional<Long> vramAfterDrain) {

  /** Each is named for the moment at which it ends. */
  public enum Part {
    BOUNDARY("request to boundary"),
    EXIT("to exit or park"),
    DRIVER_FREE("to driver free"),
    GRANT("to grant (gpuward's own)"),
    READY("to ready"),
    FIRST_TOKEN("to first token"),
    TOTAL("total");

    public final String title;

    Part(String title) {
      this.title = title;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT) + "_ms";
    }
  }

  /** A phase whose end was not seen is left out, and its time goes to the next. */
  static Map<Part, Double> between(Instant request, List<Optional<Instant>> ends) {
    var millis = new EnumMap<Part, Double>(Part.class);
    Instant last = request;
    for (int i = 0; i < ends.size(); i++) {
      if (ends.get(i).isPresent()) {
        Instant end = ends.get(i).get().isAfter(last) ? ends.get(i).get() : last;
        millis.put(Part.values()[i], ChronoUnit.MICROS.between(last, end) / 1e3);
        last = end;
      }
    }
    millis.put(Part.TOTAL, ChronoUnit.MICROS.between(request, last) / 1e3);
    return millis;
  }
}
