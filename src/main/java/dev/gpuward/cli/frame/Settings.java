package dev.gpuward.cli.frame;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.base.TomlSection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where an option's value comes from: its flag, or else the config entry in use. A general setting
 * then comes from its variable, GPUWARD_MIN_TURN for --min-turn, or else the config's min_turn.
 */
public record Settings(
    Arguments arguments,
    Map<String, String> environment,
    Config config,
    Optional<TomlSection> entry) {

  /** A value, and what to call it in an error. */
  public record Given(String name, String text) {}

  public static Settings of(Arguments arguments, Console console) {
    return new Settings(
        arguments, console.environment(), Config.load(arguments, console), Optional.empty());
  }

  public Settings within(TomlSection section) {
    return new Settings(arguments, environment, config, Optional.of(section));
  }

  public Optional<Given> find(ValueOption option) {
    return arguments
        .value(option)
        .map(text -> new Given(option.name(), text))
        .or(() -> stored(option.key()));
  }

  private Optional<Given> stored(String key) {
    return entry
        .flatMap(section -> scalar(section, key))
        .or(() -> variable(key))
        .or(() -> general(key).flatMap(section -> scalar(section, key)));
  }

  public Optional<String> text(ValueOption option) {
    return find(option).map(Given::text);
  }

  public Optional<Long> size(ValueOption option) {
    return find(option).map(given -> Sizes.parse(given.name(), given.text()));
  }

  public Optional<Long> duration(ValueOption option) {
    return find(option).map(given -> Durations.parse(given.name(), given.text()));
  }

  public Optional<Integer> count(ValueOption option) {
    return find(option)
        .map(
            given ->
                Numbers.natural(given.text())
                    .filter(number -> number > 0)
                    .orElseThrow(
                        () ->
                            new Failure(
                                given.name()
                                    + " "
                                    + given.text()
                                    + " is not a whole number above 0")));
  }

  public <T> Optional<T> choice(ValueOption option, List<T> choices) {
    return find(option).map(given -> Spelling.choose(given.name(), given.text(), choices));
  }

  public boolean isOn(Flag flag) {
    return arguments.has(flag)
        || stored(flag.key())
            .map(
                given ->
                    Spelling.choose(given.name(), given.text(), List.of("true", "false", "1", "0")))
            .filter(Set.of("true", "1")::contains)
            .isPresent();
  }

  public List<String> list(ListOption option) {
    String key = option.key();
    if (arguments.has(option)) {
      return arguments.values(option);
    }
    return entry
        .filter(section -> section.has(key))
        .map(section -> section.scalars(key))
        .or(() -> variable(key).map(given -> List.of(given.text())))
        .or(() -> general(key).map(section -> section.scalars(key)))
        .orElse(List.of())
        .stream()
        .flatMap(text -> Text.split(text, ',').stream())
        .map(String::strip)
        .toList();
  }

  /** No shell has expanded a ~ in the config. */
  public String expandHome(String word) {
    return word.startsWith("~/")
        ? environment.getOrDefault("HOME", System.getProperty("user.home")) + word.substring(1)
        : word;
  }

  /**
   * The option's name as the user would write it here: a key within an entry of the config, or else
   * a flag.
   */
  public String spelt(Option option) {
    return entry.isPresent() ? option.key() : option.name();
  }

  /** An error about an option, which names its line if it came from the config. */
  public Failure invalid(Option option, String complaint) {
    return entry.isPresent() && !arguments.has(option)
        ? entry.get().invalid(option.key(), complaint)
        : new Failure(option.name() + " " + complaint);
  }

  private static Optional<Given> scalar(TomlSection section, String key) {
    return section.scalar(key).map(text -> new Given(section.place(key), text));
  }

  private Optional<TomlSection> general(String key) {
    return Config.SETTINGS.contains(key) ? config.top() : Optional.empty();
  }

  private Optional<Given> variable(String key) {
    String name = "GPUWARD_" + key.toUpperCase(Locale.ROOT);
    return Optional.ofNullable(environment.get(name))
        .filter(text -> !text.isBlank() && Config.SETTINGS.contains(key))
        .map(text -> new Given(name, text));
  }
}
