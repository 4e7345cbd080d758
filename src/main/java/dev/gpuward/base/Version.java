package dev.gpuward.base;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The leading dotted numbers of a version: 6.14.0 of "6.14.0-37-generic". A missing part is 0. */
public record Version(List<Integer> parts) implements Comparable<Version> {
  private static final Pattern LEADING = Pattern.compile("\\d{1,9}(\\.\\d{1,9}){0,7}");

  public Version {
    parts = List.copyOf(parts);
  }

  public static Optional<Version> parse(String text) {
    Matcher numbers = LEADING.matcher(text.strip());
    return numbers.lookingAt()
        ? Optional.of(
            new Version(Text.split(numbers.group(), '.').stream().map(Integer::valueOf).toList()))
        : Optional.empty();
  }

  /** For sorting names such as "rocm-7.2" by their numbers. One that has none comes lowest. */
  public static Version within(String name) {
    return parse(name.replaceFirst("^\\D*", "")).orElse(of(0));
  }

  public static Version of(Integer... parts) {
    return new Version(List.of(parts));
  }

  public int major() {
    return part(0);
  }

  public int minor() {
    return part(1);
  }

  public boolean isBelow(Integer... other) {
    return compareTo(of(other)) < 0;
  }

  public boolean isAtLeast(Integer... other) {
    return !isBelow(other);
  }

  /** Whether this is a release of that series: 7.2.1 is in 7.2. */
  public boolean isIn(int major, int minor) {
    return major() == major && minor() == minor;
  }

  @Override
  public int compareTo(Version other) {
    for (int i = 0; i < Math.max(parts.size(), other.parts.size()); i++) {
      if (part(i) != other.part(i)) {
        return Integer.compare(part(i), other.part(i));
      }
    }
    return 0;
  }

  @Override
  public String toString() {
    return parts.stream().map(String::valueOf).collect(joining("."));
  }

  private int part(int index) {
    return index < parts.size() ? parts.get(index) : 0;
  }

  /** The first numbers only: 7.2.1 cut to two is 7.2. */
  public Version cutTo(int count) {
    return new Version(parts.subList(0, Math.min(count, parts.size())));
  }
}
