package dev.gpuward.runtime;

import dev.gpuward.base.Failure;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the user asks for: auto, a backend, a backend and its major version, or exact:ID. */
public final class Choice {
  public static final Choice AUTO = new Choice("auto", Optional.empty(), Optional.empty());
  private static final String EXACT = "exact:";
  private static final Pattern FORM = Pattern.compile("([a-z]+)-?(\\d{1,2})?");

  private final String text;
  private final Optional<Backend> backend;
  private final Optional<Integer> major;

  private Choice(String text, Optional<Backend> backend, Optional<Integer> major) {
    this.text = text;
    this.backend = backend;
    this.major = major;
  }

  public static Choice parse(String typed) {
    String text = typed.strip();
    if (text.equalsIgnoreCase(AUTO.text)) {
      return AUTO;
    }
    if (text.startsWith(EXACT) && text.length() > EXACT.length()) {
      return new Choice(text, Optional.empty(), Optional.empty());
    }
    Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
    Optional<Backend> backend = parts.matches() ? Backend.parse(parts.group(1)) : Optional.empty();
    if (backend.isEmpty()) {
      throw new Failure(
          typed
              + " is not a choice. Try auto, cpu, cuda, rocm, vulkan, cuda12, rocm7 or exact:ID.");
    }
    return new Choice(text, backend, Optional.ofNullable(parts.group(2)).map(Integer::valueOf));
  }

  public boolean isAuto() {
    return text.equals(AUTO.text);
  }

  boolean allows(Build build, Optional<Integer> toolkit) {
    return isAuto()
        || text.equals(EXACT + build.id())
        || (backend.equals(Optional.of(build.backend()))
            && (major.isEmpty() || major.equals(toolkit)));
  }

  @Override
  public String toString() {
    return text;
  }
}
