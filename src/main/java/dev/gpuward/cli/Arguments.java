package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.ParseResult;

/** What was typed after a command's name. */
record Arguments(ParseResult parsed) {
  boolean has(String option) {
    return parsed.hasMatchedOption(option);
  }

  Optional<String> value(String option) {
    return has(option) ? Optional.of(parsed.matchedOption(option).getValue()) : Optional.empty();
  }

  List<String> values(String option) {
    return has(option) ? parsed.matchedOption(option).getValue() : List.of();
  }

  List<String> parameters() {
    return parsed.matchedPositionals().isEmpty()
        ? List.of()
        : parsed.matchedPositionals().getFirst().getValue();
  }

  /**
   * A path on this machine. An empty one, as from an unset variable, would mean the current folder.
   */
  Optional<Path> path(String option) {
    if (value(option).filter(String::isEmpty).isPresent()) {
      throw new Failure(option + " needs a path, and was given an empty one");
    }
    return value(option).map(Path::of);
  }

  /** Refuses options that contradict one another. */
  void allowOneOf(List<String> options) {
    List<String> given = options.stream().filter(this::has).toList();
    if (given.size() > 1) {
      throw new Failure(Text.and(given) + " cannot be used together");
    }
  }
}
