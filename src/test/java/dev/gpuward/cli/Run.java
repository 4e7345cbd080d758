package dev.gpuward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Output;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;

/** One run of the command line, within this process. */
public record Run(int exit, String out, String err) {
  public static Run gpuward(Object... words) {
    return with(Map.of("PATH", "/usr/bin:/bin"), "", words);
  }

  /** Typed input makes the console interactive. */
  public static Run with(Map<String, String> environment, String input, Object... words) {
    return run(environment, input, Screen.Abilities.PLAIN, words);
  }

  public static Run on(Screen.Abilities terminal, Object... words) {
    return run(Map.of(), "", terminal, words);
  }

  private static Run run(
      Map<String, String> environment, String input, Screen.Abilities abilities, Object... words) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int exit =
        Main.run(
            Arrays.stream(words).map(String::valueOf).toList(),
            new Console(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new Output(out),
                new PrintStream(err, true, UTF_8),
                environment,
                abilities,
                !input.isEmpty()));
    return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  public JsonValue json() {
    return JsonValue.parse("stdout", out.getBytes(UTF_8));
  }

  /** The JSON without the field that names where it was read. */
  public String result() {
    return out.replaceFirst("(?s),\\s*\"source\": \\{\\s*\"kind\".*", "");
  }

  public void isRefused(String cause) {
    assertThat(err).contains(cause).doesNotContain("bug in gpuward").hasLineCount(1);
    assertThat(out).isEmpty();
    assertThat(exit).isEqualTo(2);
  }
}
