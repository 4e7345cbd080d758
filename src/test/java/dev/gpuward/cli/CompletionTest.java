package dev.gpuward.cli;

import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompletionTest {
  private static List<String> offers(String line) {
    return gpuward(
            Stream.concat(Stream.of("completion", "--words", "--"), Text.split(line, ' ').stream())
                .toArray())
        .out()
        .lines()
        .map(offer -> offer.substring(0, offer.indexOf('\t')))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      'do' | doctor
      '--ver' | --version --verbose
      '--demo he' | healthy
      'diagnose --ignore ras' | ras-errors
      'fix --dry-run render' | render-group
      'fleet check --tolerate a,ras' | a,ras-errors
      'lane p' | platform preflight
      'lane judge --exp' | --expectations
      'runtime --json s' | select
      'run --priority b' | batch
      'run --as batch --pi' | --pinned
      """)
  void itOffersWhatMayComeNext(String line, String words) {
    assertThat(offers(line)).isEqualTo(Text.words(words));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run python --pi",
        "run -- --pi",
        "doctor --from ",
        "runtime select s",
        "nonsense ",
        "stop --socket /no/daemon "
      })
  void whereItKnowsNothingItLeavesTheWordToTheShell(String line) {
    assertThat(offers(line)).isEmpty();
  }
}
