package dev.gpuward.host;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One thing about a machine: known, absent, or unknown with a reason. */
public sealed interface Fact<T> {
  record Known<T>(T value, String source) implements Fact<T> {}

  record Absent<T>(String source) implements Fact<T> {}

  record Unknown<T>(UnknownReason why, String source) implements Fact<T> {}

  /** Reasoning that ends in a fact, unless it needs something unknown on the way. */
  @FunctionalInterface
  interface Reasoning<T> {
    Fact<T> conclude() throws Undecided;
  }

  static <T> Fact<T> known(T value, Object source) {
    return new Known<>(value, source.toString());
  }

  static <T> Fact<T> absent(Object source) {
    return new Absent<>(source.toString());
  }

  static <T> Fact<T> unknown(UnknownReason cause, Object source) {
    return new Unknown<>(cause, source.toString());
  }

  /** Known or absent, for something that was looked for in full. */
  static <T> Fact<T> of(Optional<T> value, Object source) {
    return value.isPresent() ? known(value.get(), source) : absent(source);
  }

  static <T> Fact<T> derive(Object source, Reasoning<T> reasoning) {
    try {
      return reasoning.conclude();
    } catch (Undecided undecided) {
      return unknown(undecided.why(), source);
    }
  }

  /** Where it was read, or looked for. */
  String source();

  /** The value; undecided if it is absent or unknown. */
  default T require() throws Undecided {
    return optional().orElseThrow(() -> new Undecided(source() + " is missing"));
  }

  /** Whether it is there; undecided if we could not look. */
  default boolean exists() throws Undecided {
    return optional().isPresent();
  }

  /** Whether it is there and passes the check; undecided if we could not look. */
  default boolean is(Check<T> check) throws Undecided {
    return exists() && check.test(require());
  }

  /** The value, or empty if it is absent; undecided if we could not look. */
  default Optional<T> optional() throws Undecided {
    if (this instanceof Unknown<T> unknown) {
      throw new Undecided(unknown.why());
    }
    return ifKnown();
  }

  /** The value if it is known. Empty does not mean absent: use it to show, not to conclude. */
  default Optional<T> ifKnown() {
    return this instanceof Known<T> known ? Optional.of(known.value()) : Optional.empty();
  }

  default boolean isKnown() {
    return this instanceof Known;
  }

  default boolean isAbsent() {
    return this instanceof Absent;
  }

  default boolean isRefused() {
    return this instanceof Unknown<T> unknown && unknown.why().kind() == UnknownReason.Kind.REFUSED;
  }

  default Optional<UnknownReason> whyUnknown() {
    return this instanceof Unknown<T> unknown ? Optional.of(unknown.why()) : Optional.empty();
  }

  default <U> Fact<U> flatMap(Function<T, Fact<U>> next) {
    if (this instanceof Known<T> known) {
      return next.apply(known.value());
    }
    return this instanceof Unknown<T> unknown ? unknown(unknown.why(), source()) : absent(source());
  }

  default <U> Fact<U> map(Function<T, U> change) {
    return flatMap(value -> known(change.apply(value), source()));
  }

  /** What the parser cannot read is garbled, never absent. */
  default <U> Fact<U> parse(Function<T, Optional<U>> parser) {
    return select(parser)
        .orIfAbsent(
            () ->
                isAbsent() ? absent(source()) : unknown(UnknownReason.garbled(source()), source()));
  }

  /** A part of the value, absent if the value lacks it. */
  default <U> Fact<U> select(Function<T, Optional<U>> part) {
    return flatMap(value -> of(part.apply(value), source()));
  }

  /** Absent if the value fails the check. */
  default Fact<T> filter(Check<T> check) {
    return derive(source(), () -> is(check) ? this : absent(source()));
  }

  /** Either source will do. It is absent only if both say so. */
  default Fact<T> or(Supplier<Fact<T>> other) {
    if (isKnown()) {
      return this;
    }
    Fact<T> second = other.get();
    return second.isKnown() || (isAbsent() && !second.isAbsent()) ? second : this;
  }

  /** This one takes precedence, so the other counts only if this is known to be absent. */
  default Fact<T> orIfAbsent(Supplier<Fact<T>> other) {
    return isAbsent() ? other.get() : this;
  }

  /** For something that every machine has, so that not finding it proves nothing. */
  default Fact<T> expected() {
    return expected(source() + " is missing");
  }

  default Fact<T> expected(String whyNot) {
    return isAbsent() ? unknown(UnknownReason.unavailable(whyNot), source()) : this;
  }

  /**
   * The items within the value. The list is empty if the value is absent, and incomplete if it is
   * unknown.
   */
  default <U> Listing<U> expand(Function<T, Listing<U>> items) {
    return ifKnown().map(items).orElseGet(() -> new Listing<>(List.of(), whyUnknown(), source()));
  }

  default Listing<T> toListing() {
    return expand(value -> Listing.of(List.of(value), source()));
  }
}
