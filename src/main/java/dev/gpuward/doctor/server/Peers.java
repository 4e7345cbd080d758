package dev.gpuward.doctor.server;

import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.gpu.amd.AmdCard;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;

/** Cards with the same chip, which should be set up alike. */
final class Peers {
  private Peers() {}

  /** Each group has two cards or more, of which the user means at least one. */
  static Listing<List<AmdCard>> of(Machine machine) {
    Listing<AmdCard> cards = machine.gpus().cards().filter(card -> card.deviceId().exists());
    var byChip = new LinkedHashMap<Integer, List<AmdCard>>();
    for (AmdCard card : cards.seen()) {
      byChip
          .computeIfAbsent(card.deviceId().ifKnown().orElseThrow(), _ -> new ArrayList<>())
          .add(card);
    }
    return new Listing<>(List.copyOf(byChip.values()), cards.whyIncomplete(), cards.source())
        .filter(group -> group.size() > 1 && group.stream().anyMatch(machine.amd()::isMeant));
  }

  /** The cards that have each value, the commonest first. Those that have none are left out. */
  static <T> List<List<AmdCard>> split(List<AmdCard> cards, Function<AmdCard, Fact<T>> value)
      throws Undecided {
    var groups = new LinkedHashMap<T, List<AmdCard>>();
    for (AmdCard card : cards) {
      value
          .apply(card)
          .optional()
          .ifPresent(known -> groups.computeIfAbsent(known, _ -> new ArrayList<>()).add(card));
    }
    return groups.values().stream().sorted(Order.by(group -> -group.size())).toList();
  }

  /** Adds a line of evidence for each value, if they differ, and says whether they do. */
  static boolean cite(
      Fault fault, String what, List<AmdCard> cards, Function<AmdCard, Fact<String>> value)
      throws Undecided {
    List<List<AmdCard>> groups = split(cards, value);
    if (groups.size() < 2) {
      return false;
    }
    for (List<AmdCard> group : groups) {
      Fact<String> shared = value.apply(group.getFirst());
      fault.because(what + " is " + shared.require() + " on " + addresses(group), shared);
    }
    return true;
  }

  static String addresses(List<AmdCard> cards) {
    return cards.size() > 4
        ? cards.size() + " cards"
        : Text.and(cards.stream().map(AmdCard::address).toList());
  }
}
