package dev.gpuward.base;

import static dev.gpuward.base.Sizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({
    "8G, 8192",
    "8GiB, 8192",
    "' 8 gb ', 8192",
    "1.5g, 1536",
    "512m, 512",
    "1T, 1048576",
    "1048576b, 1",
    "0, 0"
  })
  void sizesAreTakenAsPeopleTypeThem(String typed, long mebibytes) {
    assertThat(Sizes.parse("--needs", typed)).isEqualTo(mebibytes * MIB);
  }

  @ParameterizedTest
  @CsvSource({
    "90s, 90000",
    "5m, 300000",
    "1h30m, 5400000",
    "1 h 30 min, 5400000",
    "250ms, 250",
    "1.5 Seconds, 1500",
    "2d, 172800000"
  })
  void durationsAreTakenAsPeopleTypeThem(String typed, long millis) {
    assertThat(Durations.parse("--wait", typed)).isEqualTo(millis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "12", "-1G", "1,5G", "1h30", "8X", "99999999999T", "NaN"})
  void anythingElseIsRefusedByName(String typed) {
    assertThatThrownBy(() -> Sizes.parse("--needs", typed))
        .hasMessageStartingWith("--needs " + typed);
    assertThatThrownBy(() -> Durations.parse("--wait", typed))
        .hasMessageStartingWith("--wait " + typed);
  }
}
