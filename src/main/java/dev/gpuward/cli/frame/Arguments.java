package dev.gpuward.cli.frame;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.ParseResult;

/** What was typed after a command's name. */
public record Arguments(ParseResult parsed) {
  public boolean has(String option) {
    return parsed.hasMatchedOption(option);
  }

  public Optional<String> value(String option) {
    return has(option) ? Optional.of(parsed.matchedOption(option).getValue()) : Optional.empty();
  }

  public List<String> values(String option) {
    return has(option) ? parsed.matchedOption(option).getValue() : List.of();
  }

  public List<String> parameters() {
    return parsed.matchedPositionals().isEmpty()
        ? List.of()
        : parsed.matchedPositionals().getFirst().getValue();
  }

  /**
   * A path on this machine. An empty one, as from an unset variable, would mean the current folder.
   */
  public Optional<Path> path(String option) {
    if (value(option).filter(String::isEmpty).isPresent()) {
      throw new Failure(option + " needs a path, and was given an empty one");
    }
    return value(option).map(Path::of);
  }

  /** A duration that must be more than 0, in milliseconds. */
  public long interval(String option, String usual) {
    long millis = Durations.parse(option, value(option).orElse(usual));
    if (millis == 0) {
      throw new Failure(option + " must be more than 0. Try " + option + " " + usual + ".");
    }
    return millis;
  }

  /** Refuses options that contradict one another. */
  public void allowOneOf(List<String> options) {
    List<String> given = options.stream().filter(this::has).toList();
    if (given.size() > 1) {
      throw new Failure(Text.and(given) + " cannot be used together");
    }
  }
}
