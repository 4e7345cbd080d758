package dev.gpuward.host;

import java.util.List;
import java.util.Optional;

/** A host's reply to a {@link Question}. With a gap, its values are those that were seen. */
public record Answer(boolean absent, List<String> values, Optional<Gap> gap) {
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

  public static Answer unknown(Gap gap) {
    return new Answer(false, List.of(), Optional.of(gap));
  }

  public static Answer partial(List<String> seen, Optional<Gap> gap) {
    return new Answer(false, seen, gap);
  }

  public boolean isKnown() {
    return !absent && gap.isEmpty();
  }

  Fact<List<String>> toFact(String source) {
    return gap.isPresent()
        ? Fact.unknown(gap.get(), source)
        : absent ? Fact.absent(source) : Fact.known(values, source);
  }
}
