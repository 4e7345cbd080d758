package dev.gpuward.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SearchTest {
  @Test
  void aMatchAcrossTwoPiecesOfAHugeLineIsFoundOnceAndWhole() throws IOException {
    for (int offset :
        IntStream.concat(IntStream.range(130_790, 130_830), IntStream.range(131_055, 131_080))
            .toArray()) {
      byte[] binary = ("\0".repeat(offset) + "GLIBC_2.38" + "\0".repeat(100_000)).getBytes(UTF_8);
      assertThat(new Search("", "GLIBC_2\\.[0-9]+").scan(binary)).containsExactly("1:GLIBC_2.38");
    }
  }

  @Test
  void aByteOrderMarkDoesNotHideTheFirstLine() throws IOException {
    assertThat(new Search("", "^ID=[a-z]*").scan("\ufeffID=a\r\nX=1\nID=b".getBytes(UTF_8)))
        .containsExactly("1:ID=a", "3:ID=b");
  }

  @Test
  void otherParagraphsAreNotSearched() throws IOException {
    byte[] status =
        "Package: vim\nVersion: 9\n\nPackage: rocm\nVersion: 7\n\nPackage: zip\nVersion: 3\n"
            .getBytes(UTF_8);

    assertThat(new Search("", "^Version.*", "Package: rocm").scan(status))
        .containsExactly("2:Version: 7");
  }
}
