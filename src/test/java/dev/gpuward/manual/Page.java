package dev.gpuward.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Inputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual. */
record Page(Path file, String text) {
  /** A fenced example. */
  record Block(Page page, String language, String code) {
    @Override
    public String toString() {
      return page + ": " + code.lines().findFirst().orElseThrow();
    }
  }

  private static final Pattern FENCE = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");

  static Page at(String file) {
    return new Page(Path.of(file), Inputs.text(Path.of(file)));
  }

  static Stream<Page> all() {
    return Stream.concat(
            Stream.of("README.md", "CONTRIBUTING.md", "THIRD-PARTY.md"),
            Inputs.under(Path.of("docs"), 1, ".md").stream().map(Path::toString))
        .map(Page::at);
  }

  static Stream<Block> blocks(String language) {
    return all()
        .flatMap(
            page ->
                FENCE
                    .matcher(page.text)
                    .results()
                    .map(fence -> new Block(page, fence.group(1), fence.group(2))))
        .filter(block -> block.language.equals(language));
  }

  String prose() {
    return FENCE.matcher(text).replaceAll("");
  }

  /** As GitHub names them. */
  List<String> anchors() {
    return prose()
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.replaceFirst("#+ ", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }

  /** For a page that is made from the product. -Dmanual writes it anew. */
  void mustBe(String fresh) throws IOException {
    if (Boolean.getBoolean("manual")) {
      Files.writeString(file, fresh);
    }
    assertThat(file).as("stale: run `mvn test -Dtest=ManualTest -Dmanual`").hasContent(fresh);
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
