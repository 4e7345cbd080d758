package dev.gpuward.cli;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A setting comes from its flag, or else from its variable: GPUWARD_MIN_TURN for --min-turn. */
record Settings(Arguments arguments, Map<String, String> environment) {

  /** A value, and what to call it in an error. */
  private record Given(String name, String text) {}

  Optional<String> text(String option) {
    return find(option).map(Given::text);
  }

  Optional<Long> size(String option) {
    return find(option).map(given -> Sizes.parse(given.name(), given.text()));
  }

  Optional<Long> duration(String option) {
    return find(option).map(given -> Durations.parse(given.name(), given.text()));
  }

  <T> Optional<T> choice(String option, List<T> choices) {
    return find(option).map(given -> Spelling.choose(given.name(), given.text(), choices));
  }

  boolean isOn(String option) {
    return arguments.has(option)
        || variable(option)
            .map(
                given ->
                    Spelling.choose(given.name(), given.text(), List.of("0", "false", "1", "true")))
            .filter(Set.of("1", "true")::contains)
            .isPresent();
  }

  List<String> list(String option) {
    return arguments.has(option)
        ? arguments.values(option)
        : variable(option)
            .map(given -> Text.split(given.text(), ',').stream().map(String::strip).toList())
            .orElse(List.of());
  }

  private Optional<Given> find(String option) {
    return arguments.value(option).map(text -> new Given(option, text)).or(() -> variable(option));
  }

  private Optional<Given> variable(String option) {
    String name = "GPUWARD_" + option.substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    return Optional.ofNullable(environment.get(name))
        .filter(text -> !text.isBlank())
        .map(text -> new Given(name, text));
  }
}
