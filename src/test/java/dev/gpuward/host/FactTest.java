package dev.gpuward.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Numbers;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FactTest {
  private static final UnknownReason GAP = UnknownReason.refused("x");
  private static final Fact<String> UNKNOWN = Fact.unknown(GAP, "x");
  private static final Fact<String> ABSENT = Fact.absent("y");

  @Test
  void unknownIsNeverReadAsAbsent() {
    assertThatThrownBy(UNKNOWN::exists).isInstanceOf(Undecided.class);
    assertThat(
            List.of(
                ABSENT.or(() -> UNKNOWN),
                UNKNOWN.or(() -> ABSENT),
                UNKNOWN.filter(_ -> false),
                UNKNOWN.parse(Numbers::decimal)))
        .allMatch(Fact::isRefused);
  }

  @Test
  void aFallbackDoesNotStandInForAnUnknownThatOutranksIt() {
    assertThat(UNKNOWN.orIfAbsent(() -> Fact.known("a", "z")).isKnown()).isFalse();
  }

  @Test
  void whatDoesNotParseIsGarbled() {
    assertThat(Fact.known("12 apples", "x").parse(Numbers::decimal).whyUnknown())
        .map(UnknownReason::kind)
        .contains(UnknownReason.Kind.GARBLED);
  }

  @Test
  void aListingWithAGapCanSayYesButNeverNo() throws Undecided {
    var listing = new Listing<>(List.of(1), Optional.of(GAP), "x");

    assertThat(listing.any(n -> n == 1)).isTrue();
    assertThat(listing.every(n -> n == 2)).isFalse();
    assertThatThrownBy(() -> listing.any(n -> n == 2)).isInstanceOf(Undecided.class);
    assertThatThrownBy(() -> listing.every(n -> n == 1)).isInstanceOf(Undecided.class);
  }

  @Test
  void anItemThatCannotBeCheckedLeavesAGap() {
    assertThat(Listing.of(List.of(UNKNOWN, ABSENT), "x").filter(Fact::exists).whyIncomplete())
        .contains(GAP);
  }
}
