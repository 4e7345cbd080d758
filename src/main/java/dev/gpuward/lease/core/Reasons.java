package dev.gpuward.lease.core;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Order;
import dev.gpuward.base.Sizes;
import dev.gpuward.gpu.PciAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts into words why a request waits. It decides nothing. */
record Reasons(Draft draft, Lease waiter, int place) {
  private static final int MOST_NAMED = 3;

  Wait sampling() {
    return plain(Wait.Cause.SAMPLING, "the card is being read");
  }

  /**
   * Speaks of the card that it is closest to having.
   *
   * @param rooms its cards that have a sample
   * @param planned the cards that will fit once their leavers have gone
   */
  Wait explain(List<Room> rooms, Map<PciAddress, Lease> keptFor, Optional<List<Room>> planned) {
    if (rooms.size() < waiter.request().count()) {
      return unreadable(rooms);
    }
    Optional<Room> full =
        planned.orElse(rooms).stream()
            .filter(room -> !room.fits(waiter.terms(), List.of()))
            .max(
                Order.by(
                    room ->
                        waiter.terms().isWhole() ? -room.holders().size() : room.bytes(List.of())));
    long roomy = rooms.stream().filter(room -> room.fits(waiter.terms(), List.of())).count();
    if (full.isPresent() && roomy < waiter.request().count()) {
      return noRoom(full.get(), planned.isPresent() ? Wait.Cause.HANDOFF : Wait.Cause.ROOM);
    }
    for (Room room : rooms) {
      Lease ahead = keptFor.get(room.address());
      if (ahead != null) {
        return new Wait(
            place,
            Wait.Cause.QUEUE,
            room.card().label() + " is kept for " + ahead.name() + ", which comes first",
            List.of(ahead.id()),
            Optional.empty());
      }
    }
    return rooms.stream()
        .flatMap(room -> room.ramShortage().stream())
        .findFirst()
        .map(shortage -> plain(Wait.Cause.RAM, shortage))
        .orElseGet(
            () ->
                plain(
                    Wait.Cause.STARTING,
                    "the daemon is new, and gives running commands a moment to report"));
  }

  private Wait unreadable(List<Room> rooms) {
    CardState card =
        waiter.cards().stream()
            .filter(address -> rooms.stream().noneMatch(room -> room.address().equals(address)))
            .map(draft::card)
            .findFirst()
            .orElseThrow();
    return plain(Wait.Cause.PROBE, card.trouble());
  }

  private Wait noRoom(Room room, Wait.Cause cause) {
    var parts = new ArrayList<String>();
    room.others().forEach(holder -> parts.add(describe(holder, room)));
    boolean isExcluded =
        room.others().stream().anyMatch(holder -> Room.excludes(holder, waiter.terms()));
    if (!isExcluded) {
      parts.addAll(room.outsiders());
      if (parts.isEmpty()) {
        parts.add(
            "the driver and processes that cannot be seen hold " + room.sample().unattributed());
      }
    }
    String who =
        parts.stream().limit(MOST_NAMED).collect(joining("; "))
            + (parts.size() > MOST_NAMED ? "; and " + (parts.size() - MOST_NAMED) + " more" : "");
    long free = isExcluded ? 0 : Math.max(0, room.bytes(List.of()));
    Optional<Long> missing = waiter.terms().needs().map(needs -> needs - free);
    Optional<Long> wanted = isExcluded ? Optional.empty() : waiter.terms().needs();
    String lack =
        wanted
            .map(
                needs ->
                    "needs "
                        + Sizes.format(needs)
                        + ", "
                        + Sizes.format(free)
                        + " free, "
                        + Sizes.format(needs - free)
                        + " missing; ")
            .orElse("");
    return new Wait(
        place,
        cause,
        (waiter.cards().size() > 1 ? "on " + room.card().label() + ", " : "") + lack + who,
        room.others().stream().map(Lease::id).toList(),
        missing);
  }

  private String describe(Lease holder, Room room) {
    return holder.title()
        + switch (holder.stage()) {
          case WAITING, ACTIVE, RESUMING -> holds(holder, room) + protection(holder);
          case YIELDING -> yielding(holder);
          case UNLOADING, DRAINING -> " is being stopped";
          case PARKING -> " is giving its memory back";
          case PARKED, RECALLED ->
              " is parked, and keeps " + holder.share(room.address()).measured();
          case RELEASING -> " has ended, and " + Proof.lack(holder, draft::card);
          case STUCK ->
              " is stuck: " + Proof.lack(holder, draft::card) + " (see `gpuward reclaim`)";
        };
  }

  private String yielding(Lease holder) {
    long minutes = (draft.now - holder.phase().since()) / Durations.MINUTE;
    long left = Engines.limit(holder) - draft.now;
    return (holder.turn().mood() == Report.UNRESPONSIVE || Engines.isOrphaned(holder)
            ? " gives no usable answer, and so counts as busy"
            : " is finishing its requests")
        + (minutes == 0
            ? ""
            : ", for "
                + minutes
                + " min now"
                + (left < Durations.HOUR
                    ? ", and is stopped within " + (left / Durations.MINUTE + 1) + " min"
                    : ""));
  }

  private static String holds(Lease holder, Room room) {
    if (holder.role().isHold()) {
      return " keeps the card";
    }
    Memory measured = holder.share(room.address()).measured();
    return holder.terms().isWhole()
        ? " has the whole card" + (measured.most() > 0 ? " and holds " + measured : "")
        : " holds " + Sizes.format(holder.charge(room.address()));
  }

  private String protection(Lease holder) {
    boolean hasCommand = holder.role() == Role.JOB || holder.role() == Role.ENGINE;
    if (hasCommand
        && holder.members().isEmpty()
        && draft.now - holder.turn().grantedAt() > CardState.STALE) {
      return ", but has not started: pid " + holder.client().process().pid() + " may be suspended";
    }
    if (holder.terms().pinned()) {
      return holder.role().isHold() ? "" : ", pinned";
    }
    if (!Victims.yields(draft, holder, waiter) || !Victims.isInItsTurn(draft, holder, waiter)) {
      return "";
    }
    return holder.turn().mood() == Report.LOADING ? ", loading" : ", in its minimum turn";
  }

  private Wait plain(Wait.Cause cause, String reason) {
    return new Wait(place, cause, reason, List.of(), Optional.empty());
  }
}
