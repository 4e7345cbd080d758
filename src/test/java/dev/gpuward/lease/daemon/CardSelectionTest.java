package dev.gpuward.lease.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Text;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.lease.core.Card;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CardSelectionTest {
  private static final Map<Character, Card> CARDS =
      Map.of(
          'a', card(3, Vendor.AMD, "card1", false, "GPU-00ab"),
          'b', card(4, Vendor.AMD, "card4", false),
          'i', card(5, Vendor.AMD, "card0", true),
          'n', card(6, Vendor.NVIDIA, "nvidia:0", false, "card2"));

  private static Card card(int bus, Vendor vendor, String label, boolean isApu, String... aliases) {
    return new Card(
        new PciAddress(0, bus << 8),
        vendor,
        label,
        List.of(aliases),
        "GPU",
        isApu,
        Optional.empty(),
        Optional.empty());
  }

  private static List<Card> cards(String letters) {
    return letters.chars().mapToObj(letter -> CARDS.get((char) letter)).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "abi, '',, ab, 1",
    "abi, '', 2, ab, 2",
    "i, '',, i, 1",
    "in, '',, n, 1",
    "abn, AMD,, ab, 1",
    "in, amd,, i, 1",
    "abi, card4 gpu-00AB,, ba, 2",
    "abi, card4 card1, 1, ba, 1",
    "ab, 4,, b, 1",
    "n, 0,, n, 1",
    "an, 00000000:06:00.0 card2,, n, 1"
  })
  void selectorsNameTheirCards(
      String machine, String selectors, Integer count, String candidates, int taken) {
    assertThat(CardSelection.of(cards(machine), Text.words(selectors), Optional.ofNullable(count)))
        .isEqualTo(
            new CardSelection(cards(candidates).stream().map(Card::address).toList(), taken));
  }

  @ParameterizedTest
  @CsvSource({
    "an, '',, Say which with --gpu amd",
    "in, 0,, is ambiguous",
    "an, card1 nvidia:0,, cannot mix",
    "ab, 0,, no GPU \"0\"",
    "abi, '', 3, 3 cards were asked for"
  })
  void anAmbiguousRequestIsRefusedWithTheChoices(
      String machine, String selectors, Integer count, String why) {
    assertThatThrownBy(
            () ->
                CardSelection.of(cards(machine), Text.words(selectors), Optional.ofNullable(count)))
        .hasMessageContainingAll(why, cards(machine).getFirst().label() + " (GPU, 0000:");
  }
}
