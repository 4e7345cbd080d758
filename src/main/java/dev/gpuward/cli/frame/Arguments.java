package dev.gpuward.cli.frame;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What was typed after a command's name.
 *
 * @param options the values of each option that was given, by its long name
 * @param parameters the words that are not options
 */
public record Arguments(Map<String, List<String>> options, List<String> parameters) {
  public static final Arguments NONE = new Arguments(Map.of(), List.of());

  public boolean has(Option option) {
    return options.containsKey(option.name());
  }

  public Optional<String> value(ValueOption option) {
    return options.getOrDefault(option.name(), List.of()).stream().findFirst();
  }

  public List<String> values(ListOption option) {
    return options.getOrDefault(option.name(), List.of());
  }

  /**
   * A path on this machine. An empty one, as from an unset variable, would mean the current folder.
   */
  public Optional<Path> path(ValueOption option) {
    if (value(option).filter(String::isEmpty).isPresent()) {
      throw new Failure(option.name() + " needs a path, and was given an empty one");
    }
    return value(option).map(Path::of);
  }

  /** A duration that must be more than 0, in milliseconds. */
  public long interval(ValueOption option, String usual) {
    long millis = Durations.parse(option.name(), value(option).orElse(usual));
    if (millis == 0) {
      throw new Failure(
          option.name() + " must be more than 0. Try " + option.name() + " " + usual + ".");
    }
    return millis;
  }

  /** Refuses options that contradict one another. */
  public void allowOneOf(List<? extends Option> rivals) {
    List<String> given = rivals.stream().filter(this::has).map(Option::name).toList();
    if (given.size() > 1) {
      throw new Failure(Text.and(given) + " cannot be used together");
    }
  }
}
