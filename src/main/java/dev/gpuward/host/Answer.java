package dev.gpuward.host;

import java.util.List;
import java.util.Optional;

/**
 * A host's reply to a {@link Question}. If it has a reason for being incomplete, its values are
 * those that were seen.
 */
public record Answer(boolean absent, List<String> values, Optional<UnknownReason> why) {
  public static final Answer ABSENT = new Answer(true, List.of(), Optional.empty());

  public Answer {
    values = List.copyOf(values);
  }

  public static Answer of(Object value) {
    return ofAll(List.of(value.toString()));
  }

  public static Answer ofAll(List<String> values) {
    return new Answer(false, values, Optional.empty());
  }

  public static Answer unknown(UnknownReason why) {
    return new Answer(false, List.of(), Optional.of(why));
  }

  public static Answer partial(List<String> seen, Optional<UnknownReason> why) {
    return new Answer(false, seen, why);
  }

  public boolean isKnown() {
    return !absent && why.isEmpty();
  }

  Fact<List<String>> toFact(String source) {
    return why.isPresent()
        ? Fact.unknown(why.get(), source)
        : absent ? Fact.absent(source) : Fact.known(values, source);
  }
}
