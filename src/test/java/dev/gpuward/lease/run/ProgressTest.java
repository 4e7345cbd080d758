package dev.gpuward.lease.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

  @Test
  void quietLeavesOnlyWarningsAndTheyStayText() {
    var progress = new Progress(new PrintStream(stderr, true, UTF_8), true);
    progress.waiting("first", "waiting");
    progress.note("granted");
    progress.warn("odd\033[2J name");

    assertThat(stderr.toString(UTF_8)).isEqualTo("gpuward: odd\\x1b[2J name\n");
  }
}
