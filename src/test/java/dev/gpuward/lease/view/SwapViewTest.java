package dev.gpuward.lease.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.lease.Cards;
import dev.gpuward.lease.bench.Swap;
import dev.gpuward.lease.bench.Switch;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SwapViewTest {
  /** They take 1 ms, 2 ms and so on, and the slowest comes first. */
  private static Swap.Result switches(int count) {
    return new Swap.Result(
        IntStream.range(0, count)
            .mapToObj(i -> Map.of(Switch.Part.TOTAL, (double) count - i))
            .map(millis -> new Switch("a", "cold", millis, Optional.empty()))
            .toList(),
        Optional.empty());
  }

  private static String text(Swap.Result result) {
    return SwapView.text(result, Cards.ANY, new Screen(Screen.Abilities.PLAIN)).toString();
  }

  @Test
  void quantilesAreByNearestRank() {
    assertThat(text(switches(200))).containsPattern("total +100.0 ms +180.0 ms +198.0 ms\n");
    assertThat(SwapView.json(switches(200), new JsonObject()).line())
        .contains("\"total_ms\":{\"median\":100.0,\"p90\":180.0,\"p99\":198.0}");
  }

  @Test
  void tooFewSwitchesGiveNoP99() {
    assertThat(text(switches(199))).doesNotContain("P99").containsPattern("180.0 ms\n");
    assertThat(SwapView.json(switches(199), new JsonObject()).line())
        .contains("\"p90\":180.0,\"p99\":null");
  }
}
