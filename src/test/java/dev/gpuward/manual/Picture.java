package dev.gpuward.manual;

import dev.gpuward.base.Screen;
import dev.gpuward.cli.Run;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a colour terminal of 80 columns shows for a command, as SVG. */
final class Picture {
  private static final int LINE = 19;
  private static final Map<String, String> STYLES =
      Map.of(
          "1",
          "font-weight='bold'",
          "2",
          "fill='#8b949e'",
          "32",
          "fill='#56d364'",
          "1;33",
          "fill='#e3b341' font-weight='bold'",
          "1;31",
          "fill='#ff7b72' font-weight='bold'");

  private Picture() {}

  static String of(String... words) {
    String screen =
        "\033[2m$\033[0m gpuward "
            + String.join(" ", words)
            + "\n"
            + Run.on(new Screen.Abilities(80, true, true), (Object[]) words).out();
    List<String> lines = screen.lines().toList();
    var svg =
        new StringBuilder(
            "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='"
                + (lines.size() * LINE + 28)
                + "' font-family='Menlo, Consolas, DejaVu Sans Mono, monospace' font-size='14' fill='#e6edf3'>\n");
    svg.append("<rect width='100%' height='100%' rx='8' fill='#161b22'/>\n");
    for (int i = 0; i < lines.size(); i++) {
      String text =
          Pattern.compile("\033\\[([\\d;]+)m")
              .matcher(lines.get(i).replace("&", "&amp;").replace("<", "&lt;"))
              .replaceAll(
                  code ->
                      code.group(1).equals("0")
                          ? "</tspan>"
                          : "<tspan " + STYLES.get(code.group(1)) + ">");
      svg.append(
          text.isEmpty()
              ? ""
              : "<text x='18' y='"
                  + (28 + i * LINE)
                  + "' xml:space='preserve' style='white-space:pre'>"
                  + text
                  + "</text>\n");
    }
    return svg + "</svg>\n";
  }
}
