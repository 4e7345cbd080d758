package dev.gpuward.lease.view;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** An event on one line. */
public final class EventText {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MM-dd HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneId.systemDefault());

  private EventText() {}

  public static String of(JsonValue event) {
    List<String> cards = event.items("cards").stream().map(JsonValue::text).toList();
    // Before its grant, a lease's cards are those that it could use.
    boolean hasCards = !event.get("event").text().matches("lease.(waiting|refused|cancelled)");
    String list = cards.size() > 2 ? cards.size() + " cards" : Text.and(cards);
    return Text.safe(
        String.format(
            Locale.ROOT,
            "%4d  %s  %-17s  %s%s%s: %s",
            event.get("sequence").asLong(),
            TIME.format(Instant.parse(event.get("time").text())),
            event.get("event").text(),
            event.find("name").map(name -> name.text() + (hasCards ? " on " : " for ")).orElse(""),
            hasCards || cards.size() == 1 ? list : "a place among " + list,
            event.find("bytes").map(bytes -> ", " + Sizes.format(bytes.asLong())).orElse(""),
            event.get("reason").text()));
  }
}
