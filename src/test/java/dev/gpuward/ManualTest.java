package dev.gpuward;

import static dev.gpuward.cli.Run.gpuward;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Text;
import dev.gpuward.fleet.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest {
  @Test
  void theCatalogsPageIsNotStale() {
    assertThat(Path.of("docs/catalog.md"))
        .as("run: ./gpuward explain --markdown > docs/catalog.md")
        .hasContent(gpuward("explain", "--markdown").out());
  }

  @Test
  void theReadmesScreenIsRealOutput() throws IOException {
    Matcher screen =
        Pattern.compile("(?s)```console\n\\$ gpuward ([^\n]*)\n(.*?)\\.\\.\\.\n```")
            .matcher(Files.readString(Path.of("README.md")));

    assertThat(screen.find()).isTrue();
    assertThat(gpuward(Text.words(screen.group(1)).toArray()).out()).startsWith(screen.group(2));
  }

  @Test
  void theFleetsPageListsWhatMakesANodeUnfit() throws IOException {
    assertThat(
            Files.readAllLines(Path.of("docs/fleet.md")).stream()
                .filter(line -> line.matches("\\| (Hardware|Driver) \\|.*"))
                .flatMap(line -> Pattern.compile("`(.+?)`").matcher(line).results())
                .map(id -> id.group(1)))
        .containsExactlyInAnyOrderElementsOf(Policy.USUAL.unfit());
  }
}
