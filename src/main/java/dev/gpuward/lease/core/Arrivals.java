package dev.gpuward.lease.core;

import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Clients that come, come back, and go. */
final class Arrivals {
  private Arrivals() {}

  static void admit(Draft draft, Input.Asked asked) {
    Request wish = asked.request();
    Lease lease =
        new Lease(
            draft.nextLease(),
            wish,
            asked.client(),
            draft.begin(Stage.WAITING),
            Map.of(),
            Members.NONE,
            Turn.NONE,
            Park.NEVER,
            Optional.empty(),
            Optional.empty());
    List<String> refusals = new ArrayList<>();
    List<PciAddress> usable = new ArrayList<>();
    for (PciAddress address : wish.candidates()) {
      refusal(draft.card(address).card(), wish.terms())
          .ifPresentOrElse(refusals::add, () -> usable.add(address));
    }
    if (usable.size() < wish.count()) {
      draft.end(lease, Event.Kind.REFUSED, refusals.getFirst());
      return;
    }
    lease = draft.put(lease.with(new Request(wish.terms(), List.copyOf(usable), wish.count())));
    if (asked.running()) {
      attachLate(draft, lease, usable.subList(0, wish.count()));
    } else {
      draft.announce(Event.Kind.WAITING, lease, "asked as " + wish.terms().priority());
    }
  }

  private static Optional<String> refusal(Card card, Terms terms) {
    if (card.isApu() && !terms.isWhole()) {
      return Optional.of(
          card.label()
              + " is an APU, whose two pools have no one size. Lease it whole, without --needs");
    }
    if (card.isApu() && terms.conduct().parks()) {
      return Optional.of(
          card.label()
              + " is an APU, whose memory is the RAM that a park would fill. Leave out --park");
    }
    return card.refusal().map(why -> card.label() + " cannot be leased: " + why);
  }

  /** Its command is running whatever we say, so all that can be done is to count it. */
  private static void attachLate(Draft draft, Lease lease, List<PciAddress> cards) {
    var shares = new LinkedHashMap<PciAddress, Share>();
    var others = new LinkedHashSet<String>();
    for (PciAddress card : cards) {
      // An adopted engine's card is always watched, so the figure from before its load is known.
      Optional<Memory> before =
          lease.role() == Role.ADOPTED
              ? draft.card(card).lowestSince(0, draft.now)
              : Optional.empty();
      shares.put(card, before.map(Share.LATE::withBaseline).orElse(Share.LATE));
      draft.holdersOf(card).forEach(other -> others.add(other.name()));
    }
    Lease attached =
        draft.put(
            lease
                .with(draft.begin(Stage.ACTIVE))
                .with(shares)
                .with(Turn.granted(lease.role(), draft.now, draft.policy)));
    draft.announce(
        Event.Kind.REATTACHED,
        attached,
        "it was already running" + (others.isEmpty() ? "" : ", and overlaps " + Text.and(others)));
    Sampling.sendAway(draft, attached);
    if (lease.role() == Role.ADOPTED) {
      Engines.yieldIfInTheWay(draft, attached);
    }
  }

  static void welcomeBack(Draft draft, Lease known, boolean running) {
    Lease lease = draft.put(known.with(Client.Link.CONNECTED));
    if (running && lease.is(Stage.WAITING)) {
      // The journal missed its grant.
      attachLate(draft, lease, lease.request().candidates().subList(0, lease.request().count()));
      return;
    }
    draft.announce(Event.Kind.REATTACHED, lease, "its client is back");
    if (!running && lease.is(Stage.ACTIVE)) {
      draft.add(new Effect.Start(lease));
    } else if (!running
        && lease.stage().isLeaving()
        && lease.members().isEmpty()
        && !lease.stage().hasEnded()) {
      Holders.release(draft, lease, "it was stopped before it had started");
    }
  }

  static void left(Draft draft, Lease lease) {
    if (lease.is(Stage.WAITING)) {
      draft.end(lease, Event.Kind.CANCELLED, "its client went away");
    } else if (lease.role() == Role.HOLD) {
      draft.end(lease, Event.Kind.FREED, "the hold has ended");
    } else if (lease.client().link() != Client.Link.LOST) {
      Lease alone = draft.put(lease.with(Client.Link.LOST));
      Parking.withdraw(draft, alone, "its client went away");
      if (!lease.stage().hasEnded()) {
        draft.announce(
            Event.Kind.ORPHANED, alone, "its client went away; it lasts while its command does");
      }
    }
  }
}
