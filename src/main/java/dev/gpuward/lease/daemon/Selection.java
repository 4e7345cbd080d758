package dev.gpuward.lease.daemon;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.lease.core.Card;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The cards that a request's selectors stand for. It never guesses between vendors. */
public record Selection(List<PciAddress> candidates, int count) {

  /** Named cards are all taken, unless a count says how many of them. */
  public static Selection of(List<Card> cards, List<String> selectors, Optional<Integer> count) {
    var chosen = new LinkedHashSet<Card>();
    boolean isPool = selectors.isEmpty();
    for (String typed : selectors) {
      List<Card> ofVendor = ofVendor(cards, typed);
      isPool |= !ofVendor.isEmpty();
      chosen.addAll(ofVendor.isEmpty() ? List.of(named(cards, typed)) : preferDiscrete(ofVendor));
    }
    if (selectors.isEmpty()) {
      chosen.addAll(preferDiscrete(cards));
    }
    if (hasBothVendors(chosen)) {
      throw new Failure(
          (selectors.isEmpty()
                  ? "there are AMD and NVIDIA cards here. Say which with --gpu amd, --gpu nvidia or one of "
                  : "one lease cannot mix AMD and NVIDIA cards. There are ")
              + choices(cards));
    }
    int wanted = count.orElse(isPool ? 1 : chosen.size());
    if (wanted > chosen.size()) {
      throw new Failure(wanted + " cards were asked for, out of " + choices(List.copyOf(chosen)));
    }
    return new Selection(chosen.stream().map(Card::address).toList(), wanted);
  }

  /** Every card that is named, of either vendor; or all that can be leased. */
  static Selection forHold(List<Card> cards, List<String> selectors) {
    var chosen = new LinkedHashSet<Card>();
    for (String typed : selectors) {
      List<Card> ofVendor = ofVendor(cards, typed);
      chosen.addAll(ofVendor.isEmpty() ? List.of(named(cards, typed)) : ofVendor);
    }
    if (selectors.isEmpty()) {
      cards.stream().filter(card -> card.refusal().isEmpty()).forEach(chosen::add);
    }
    if (chosen.isEmpty()) {
      throw new Failure("there is no card to hold: all are passed through");
    }
    return new Selection(chosen.stream().map(Card::address).toList(), chosen.size());
  }

  private static List<Card> preferDiscrete(List<Card> cards) {
    List<Card> discrete = cards.stream().filter(card -> !card.isApu()).toList();
    return discrete.isEmpty() ? cards : discrete;
  }

  private static List<Card> ofVendor(List<Card> cards, String typed) {
    return cards.stream()
        .filter(card -> card.vendor().toString().equalsIgnoreCase(typed.strip()))
        .toList();
  }

  private static Card named(List<Card> cards, String typed) {
    String selector = typed.strip().toLowerCase(Locale.ROOT);
    boolean isBare = selector.matches("\\d+");
    if (isBare && hasBothVendors(cards)) {
      throw new Failure(
          "--gpu "
              + typed
              + " is ambiguous, as AMD and NVIDIA number their cards apart. Choose from "
              + choices(cards));
    }
    String name =
        isBare
            ? (cards.getFirst().vendor() == Vendor.AMD ? "card" : "nvidia:") + selector
            : PciAddress.parse(selector).map(PciAddress::toString).orElse(selector);
    return cards.stream()
        .filter(
            card ->
                Stream.concat(
                        Stream.of(card.label(), card.address().toString()), card.aliases().stream())
                    .anyMatch(name::equalsIgnoreCase))
        .findAny()
        .orElseThrow(
            () ->
                new Failure(
                    "the daemon has no GPU \"" + typed + "\". Choose from " + choices(cards)));
  }

  private static boolean hasBothVendors(Collection<Card> cards) {
    return cards.stream().map(Card::vendor).distinct().count() > 1;
  }

  private static String choices(List<Card> cards) {
    return Text.and(
        cards.stream()
            .map(card -> card.label() + " (" + card.name() + ", " + card.address() + ")")
            .toList());
  }
}
