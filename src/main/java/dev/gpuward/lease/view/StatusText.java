package dev.gpuward.lease.view;

import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Table;
import dev.gpuward.base.Text;
import dev.gpuward.lease.core.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The daemon's status for people. "?" is unknown. */
public final class StatusText {
  /** More waiters than this would only scroll past. */
  public static final int MOST_WAITERS = 100;

  private final Screen screen;
  private final JsonValue status;
  private final Map<String, String> labels = new HashMap<>();

  public StatusText(Screen screen, JsonValue status) {
    this.screen = screen;
    this.status = status;

    status
        .items("cards")
        .forEach(card -> labels.put(card.get("pci").text(), card.get("label").text()));
  }

  public Screen print() {
    List<JsonValue> waiters = status.items("leases").stream().filter(StatusText::waits).toList();
    List<JsonValue> holders =
        status.items("leases").stream().filter(lease -> !waits(lease)).toList();
    long omitted = status.find("omitted_waiters").map(JsonValue::asLong).orElse(0L);
    screen.headline(
        Screen.Tone.STRONG,
        (holders.isEmpty() ? "No leases" : Text.count(holders.size(), "lease"))
            + (waiters.isEmpty() ? "" : ", " + (waiters.size() + omitted) + " waiting")
            + (status.isSet("simulated") ? ". These cards are simulated." : "."));
    printCards();
    printHolders(holders);
    printWaiters(waiters);
    if (omitted > 0) {
      screen.prose(0, "... and " + omitted + " more. `gpuward status --json` lists them all.");
    }
    printNotes(holders);
    return screen;
  }

  private static boolean waits(JsonValue lease) {
    return lease.get("state").text().equals("waiting");
  }

  private void printCards() {
    var table = new Table("CARD", "PCI", "NAME", "MEMORY");
    for (JsonValue card : status.items("cards")) {
      String memory =
          card.find("problem").isPresent()
              ? card.get("state").text()
              : pool(card, "vram")
                  + (card.isSet("integrated") ? " VRAM   " + pool(card, "gtt") + " GTT" : "");
      table.add(
          List.of(
              card.get("label").text(), card.get("pci").text(), card.get("name").text(), memory));
    }
    table.print(screen.blank());
  }

  private String pool(JsonValue card, String pool) {
    long used = card.get(pool + "_used_bytes").asLong();
    long total = card.get(pool + "_total_bytes").asLong();
    return screen.bar(used, total) + "  " + Sizes.formatPart(used, total);
  }

  private void printHolders(List<JsonValue> holders) {
    var rows = new ArrayList<List<String>>();
    for (JsonValue lease : holders) {
      rows.add(
          List.of(
              lease.get("name").text(),
              id(lease),
              cards(lease),
              lease.get("state").text()
                  + " "
                  + age(lease)
                  + (lease.get("state").text().equals("active")
                      ? lease.find("activity").map(activity -> ", " + activity.text()).orElse("")
                      : "")
                  + (lease.isSet("orphaned") ? ", orphaned" : ""),
              lease.get("priority").text()
                  + (lease.isSet("pinned") && !lease.get("priority").text().equals("hold")
                      ? ", pinned"
                      : ""),
              size(lease),
              held(lease),
              lease.find("pid").map(pid -> Long.toString(pid.asLong())).orElse("-"),
              lease.get("user").text()));
    }
    for (JsonValue card : status.items("cards")) {
      for (JsonValue user : card.items("unleased")) {
        rows.add(
            List.of(
                user.get("program").text()
                    + user.find("container").map(id -> " in " + id.text()).orElse(""),
                "",
                card.get("label").text(),
                user.find("claim").map(claim -> "claimed by " + claim.text()).orElse("no lease"),
                "",
                "",
                held(user),
                Long.toString(user.get("pid").asLong()),
                ""));
      }
    }
    print(
        new Table("HOLDER", "ID", "CARD", "STATE", "PRIORITY", "SIZE", "HOLDS", "PID", "USER")
            .alignRight("ID", "SIZE", "HOLDS", "PID"),
        rows);
  }

  private void printWaiters(List<JsonValue> waiters) {
    print(
        new Table("WAITER", "ID", "CARD", "FOR", "PRIORITY", "SIZE", "WHY")
            .alignRight("ID", "FOR", "SIZE"),
        waiters.stream()
            .map(
                lease ->
                    List.of(
                        lease.get("name").text(),
                        id(lease),
                        cards(lease),
                        age(lease),
                        lease.get("priority").text(),
                        size(lease),
                        lease.find("reason").map(JsonValue::text).orElse("")))
            .toList());
  }

  private void print(Table table, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      rows.forEach(table::add);
      table.print(screen.blank());
    }
  }

  private void printNotes(List<JsonValue> holders) {
    // Identical cards have identical notes, so each note is shown once.
    var cardsByNote = new LinkedHashMap<String, List<String>>();
    for (JsonValue card : status.items("cards")) {
      Stream.of("problem", "caveat")
          .flatMap(key -> card.find(key).stream())
          .forEach(
              note ->
                  cardsByNote
                      .computeIfAbsent(note.text(), _ -> new ArrayList<>())
                      .add(card.get("label").text()));
    }
    var notes = new ArrayList<String>();
    cardsByNote.forEach(
        (note, cards) ->
            notes.add(
                (cards.size() > 1 && cards.size() == labels.size() ? "All cards" : Text.and(cards))
                    + ": "
                    + note));
    for (JsonValue lease : holders) {
      String name = lease.get("name").text();
      lease
          .find("reason")
          .ifPresent(
              why ->
                  notes.add(
                      name
                          + ": "
                          + why.text()
                          + (lease.get("state").text().equals("stuck")
                              ? ". See `gpuward reclaim`"
                              : "")));
      outlook(lease).ifPresent(words -> notes.add(name + " " + words));
      lease
          .find("contested")
          .ifPresent(others -> notes.add(name + " was granted a contested card: " + others.text()));
    }
    status.items("other_daemons").forEach(conflict -> notes.add("Warning: " + conflict.text()));
    status
        .find("journal_error")
        .ifPresent(why -> notes.add("The journal cannot be written: " + why.text()));
    List<String> peaks =
        status.get("peak_bytes").fields().entrySet().stream()
            .map(peak -> peak.getKey() + " " + Sizes.format(peak.getValue().asLong()))
            .toList();
    if (!peaks.isEmpty()) {
      notes.add("Peaks of earlier runs: " + String.join(", ", peaks));
    }
    if (!notes.isEmpty()) {
      screen.blank();
      notes.forEach(note -> screen.prose(0, note + "."));
    }
  }

  private static String id(JsonValue lease) {
    return Long.toString(lease.get("id").asLong());
  }

  /** When a lease will end or give way, as far as that is known. */
  private static Optional<String> outlook(JsonValue lease) {
    boolean isDraining = lease.get("state").text().equals("draining");
    Optional<String> yields = time(lease, "yields_in_ms");
    if (isDraining && lease.find("activity").isPresent() && lease.find("yields_in_ms").isEmpty()) {
      return Optional.of("is giving way: it finishes its requests, and then unloads or exits");
    }
    if (isDraining) {
      return yields.map(
          time -> "gives way when it is between requests, and in " + time + " at the latest");
    }
    if (yields.isPresent()) {
      return Optional.of(
          lease.get("yields_in_ms").asLong() == 0
              ? "is idle, and gives way to anyone"
              : "is idle: it gives way now to its own priority or higher, and to a lower one in "
                  + yields.get());
    }
    return time(lease, "ends_in_ms")
        .map(time -> "ends in " + time)
        .or(
            () ->
                time(lease, "safe_for_ms")
                    .filter(_ -> lease.find("activity").isPresent())
                    .map(time -> "is busy, and keeps its turn for up to " + time));
  }

  private static Optional<String> time(JsonValue lease, String key) {
    return lease.find(key).map(millis -> Durations.format(millis.asLong()));
  }

  private String cards(JsonValue lease) {
    List<String> cards =
        lease.items("cards").stream()
            .map(pci -> labels.getOrDefault(pci.text(), pci.text()))
            .toList();
    long count = lease.get("count").asLong();
    return count < cards.size() ? count == 1 ? "any" : "any " + count : String.join(",", cards);
  }

  private static String age(JsonValue lease) {
    return Durations.format(lease.get("state_ms").asLong());
  }

  private static String size(JsonValue lease) {
    return lease.find("needs_bytes").map(bytes -> Sizes.format(bytes.asLong())).orElse("whole");
  }

  private static String held(JsonValue holder) {
    return holder
        .find("vram_bytes")
        .map(
            vram ->
                new Memory(
                        vram.asLong(), holder.find("gtt_bytes").map(JsonValue::asLong).orElse(0L))
                    .toString())
        .orElse("?");
  }
}
