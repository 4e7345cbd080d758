package dev.gpuward.lease.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.gpu.Vendor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GrantTest {
  private final List<String> warnings = new ArrayList<>();

  private static Grant.Granted card(Vendor vendor, String visibleAs) {
    return new Grant.Granted(
        "0000:03:00.0",
        "card0",
        vendor,
        Optional.ofNullable(visibleAs),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  @Test
  void theCommandSeesOnlyItsCardsWhateverItInherited() {
    var grant =
        new Grant(Optional.empty(), List.of(card(Vendor.AMD, "GPU-a"), card(Vendor.AMD, "2")));

    assertThat(
            grant.place(
                List.of("HOME=/h", "HIP_VISIBLE_DEVICES=5", "no equals sign"), warnings::add))
        .containsExactly(
            "HOME=/h", "no equals sign", "ROCR_VISIBLE_DEVICES=GPU-a,2", "HIP_VISIBLE_DEVICES=0,1");
    assertThat(warnings).singleElement().asString().startsWith("dropped HIP_VISIBLE_DEVICES=5");
  }

  @Test
  void aVariableThatAlreadyAgreesGetsNoWarning() {
    assertThat(
            new Grant(Optional.empty(), List.of(card(Vendor.NVIDIA, "GPU-a")))
                .place(List.of("CUDA_VISIBLE_DEVICES=GPU-a"), warnings::add))
        .containsExactly("CUDA_VISIBLE_DEVICES=GPU-a");
    assertThat(warnings).isEmpty();
  }

  @Test
  void aCardThatTheRuntimeDoesNotListSetsNoVariable() {
    assertThat(
            new Grant(Optional.empty(), List.of(card(Vendor.AMD, "0"), card(Vendor.AMD, null)))
                .place(List.of(), warnings::add))
        .isEmpty();
    assertThat(warnings).singleElement().asString().endsWith("ROCR_VISIBLE_DEVICES is not set");
  }
}
