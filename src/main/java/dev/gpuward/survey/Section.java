package dev.gpuward.survey;

import dev.gpuward.host.Check;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Named facts about one subject, each with where it came from. */
public final class Section {
  public enum State {
    KNOWN,
    ABSENT,
    UNKNOWN,
    /** A list of which there may be more. */
    PARTIAL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A value is text, a number, true or false, or a list of texts. */
  public record Item(
      String name,
      State state,
      Optional<Object> value,
      String source,
      Optional<UnknownReason> why) {}

  private final String kind;
  private final Optional<String> name;
  private final List<Item> items = new ArrayList<>();

  /** For a subject of which a machine has one. */
  Section(String kind) {
    this.kind = kind;
    this.name = Optional.empty();
  }

  /** For one of several of a kind. */
  Section(String kind, Object name) {
    this.kind = kind;
    this.name = Optional.of(name.toString());
  }

  Section add(String itemName, Fact<?> fact) {
    Optional<Object> value =
        fact.ifKnown()
            .map(
                known ->
                    known instanceof Number || known instanceof Boolean ? known : known.toString());
    items.add(
        new Item(
            itemName,
            fact.isKnown() ? State.KNOWN : fact.isAbsent() ? State.ABSENT : State.UNKNOWN,
            value,
            fact.source(),
            fact.whyUnknown()));
    return this;
  }

  Section add(String itemName, Listing<?> listing) {
    State state =
        listing.whyIncomplete().isEmpty()
            ? State.KNOWN
            : listing.seen().isEmpty() ? State.UNKNOWN : State.PARTIAL;
    items.add(
        new Item(
            itemName,
            state,
            state == State.UNKNOWN
                ? Optional.empty()
                : Optional.of(listing.map(String::valueOf).seen()),
            listing.source(),
            listing.whyIncomplete()));
    return this;
  }

  /** Whether a subject passes a test. */
  <T> Section add(String itemName, Fact<T> subject, Check<T> test) {
    return add(
        itemName,
        subject.flatMap(
            value ->
                Fact.derive(
                    subject.source(), () -> Fact.known(test.test(value), subject.source()))));
  }

  public String kind() {
    return kind;
  }

  public Optional<String> name() {
    return name;
  }

  public List<Item> items() {
    return List.copyOf(items);
  }
}
