package dev.gpuward.system;

import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import java.util.Set;
import java.util.stream.Collectors;

/** A line of a unit, an environment file or a shell profile that sets something. */
public record Assignment(String name, String value, HostPath file, int line) {
  // Such files also hold tokens, so only these names are ever read from them.
  private static final String VARIABLE =
      "(HSA_OVERRIDE_GFX_VERSION|HSA_ENABLE_DXG_DETECTION|(ROCR|HIP|CUDA)_VISIBLE_DEVICES|OLLAMA_IGPU_ENABLE|ROCM_PATH|HIP_PATH|LD_LIBRARY_PATH)";
  private static final Search SETTINGS =
      new Search(
          "gpu-settings",
          String.join(
              "|",
              "^[ \t]*[#;]",
              "^[ \t]*(User|Group|SupplementaryGroups|DynamicUser|EnvironmentFile)[ \t]*=.*",
              "^[ \t]*Environment[ \t]*=[ \t\r]*$",
              " ?\"" + VARIABLE + "=[^\"]*\"",
              " ?'" + VARIABLE + "=[^']*'",
              "(^|[ \t=;])" + VARIABLE + "=(\"[^\"]*\"|'[^']*'|[^ \t\r\"';]*)",
              "set +(-[a-zA-Z]+ +)+" + VARIABLE + " +[^ \t\r;]*"));

  /** The settings in a file that bear on GPUs, in order, leaving out comments. */
  public static Listing<Assignment> in(Host host, HostPath file) {
    Listing<Search.Match> matches = host.search(file, SETTINGS);
    Set<Integer> comments =
        matches.seen().stream()
            .filter(match -> match.text().equals("#") || match.text().equals(";"))
            .map(Search.Match::line)
            .collect(Collectors.toSet());
    return matches
        .filter(match -> !comments.contains(match.line()))
        .map(match -> parse(match, file));
  }

  private static Assignment parse(Search.Match match, HostPath file) {
    String text =
        Text.unquote(
            match
                .text()
                .replaceFirst("^[=;]", "")
                .replaceFirst("^set +(?:-[a-zA-Z]+ +)+(\\w+) +", "$1="));
    int equals = Math.max(0, text.indexOf('='));
    return new Assignment(
        text.substring(0, equals).strip(),
        Text.unquote(text.substring(Math.min(text.length(), equals + 1)).strip()),
        file,
        match.line());
  }

  /** For example "/home/sam/.bashrc:12". */
  public String place() {
    return file + ":" + line;
  }
}
