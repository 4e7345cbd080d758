package dev.gpuward.lease.journal;

import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.core.Event;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest events, in the form in which they are sent and stored. */
public final class EventLog {
  public static final int KEPT = 1000;

  /** The JSON is a {@link JsonObject} or, from an earlier daemon, a {@link JsonValue}. */
  private record Entry(long sequence, Object json) {}

  private final Deque<Entry> entries = new ArrayDeque<>();

  public static JsonObject toJson(Event event, Instant time) {
    return new JsonObject()
        .put("sequence", event.sequence())
        .put("time", time.truncatedTo(ChronoUnit.MICROS))
        .put("event", event.kind())
        .put("cards", event.cards())
        .put("lease", event.lease())
        .put("name", event.name())
        .put("bytes", event.bytes())
        .put("reason", event.reason());
  }

  void add(long sequence, Object json) {
    entries.add(new Entry(sequence, json));
    if (entries.size() > KEPT) {
      entries.remove();
    }
  }

  public List<Object> after(long sequence) {
    return entries.stream().filter(entry -> entry.sequence() > sequence).map(Entry::json).toList();
  }

  /** How many events after that one are no longer kept. */
  public long missedAfter(long sequence) {
    return entries.isEmpty() ? 0 : Math.max(0, entries.element().sequence() - 1 - sequence);
  }
}
