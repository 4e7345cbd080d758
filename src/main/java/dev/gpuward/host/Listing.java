package dev.gpuward.host;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What was seen and, perhaps, why there may be more. It uses loops, as streams are slow in a cold
 * JVM.
 */
public record Listing<T>(List<T> seen, Optional<UnknownReason> whyIncomplete, String source) {
  public Listing {
    seen = List.copyOf(seen);
  }

  public static <T> Listing<T> of(List<T> all, Object source) {
    return new Listing<>(all, Optional.empty(), source.toString());
  }

  public static <T> Listing<T> unknown(UnknownReason cause, Object source) {
    return new Listing<>(List.of(), Optional.of(cause), source.toString());
  }

  /** Every item; undecided if there may be more. */
  public List<T> require() throws Undecided {
    if (whyIncomplete.isPresent()) {
      throw new Undecided(whyIncomplete.get());
    }
    return seen;
  }

  public boolean isEmpty() throws Undecided {
    return seen.isEmpty() && require().isEmpty();
  }

  /**
   * True if an item matches. Otherwise it is undecided if the list is incomplete or a check was
   * undecided, and else false.
   */
  public boolean any(Check<T> check) throws Undecided {
    return find(check).exists();
  }

  /** Whether there are items and each passes. "Every GPU is old" is not said of no GPUs. */
  public boolean every(Check<T> check) throws Undecided {
    return !any(item -> !check.test(item)) && !seen.isEmpty();
  }

  /** Some item that passes: the first that is known to. */
  public Fact<T> find(Check<T> check) {
    Optional<UnknownReason> doubt = whyIncomplete;
    for (T item : seen) {
      try {
        if (check.test(item)) {
          return Fact.known(item, source);
        }
      } catch (Undecided undecided) {
        doubt = doubt.or(() -> Optional.of(undecided.why()));
      }
    }
    return doubt.isPresent() ? Fact.unknown(doubt.get(), source) : Fact.absent(source);
  }

  public Fact<T> findAny() {
    return find(_ -> true);
  }

  /** An item that cannot be checked is left out, which makes the result incomplete. */
  public Listing<T> filter(Check<T> check) {
    return collect(item -> Fact.known(item, source).filter(check));
  }

  public <U> Listing<U> map(Function<T, U> change) {
    var changed = new ArrayList<U>(seen.size());
    for (T item : seen) {
      changed.add(change.apply(item));
    }
    return new Listing<>(changed, whyIncomplete, source);
  }

  /** The known facts. An absent one is left out, and an unknown one makes the result incomplete. */
  public <U> Listing<U> collect(Function<T, Fact<U>> fact) {
    return flatMap(item -> fact.apply(item).toListing());
  }

  public <U> Listing<U> flatMap(Function<T, Listing<U>> expand) {
    var all = new ArrayList<U>();
    Optional<UnknownReason> doubt = whyIncomplete;
    for (T item : seen) {
      Listing<U> part = expand.apply(item);
      all.addAll(part.seen);
      doubt = doubt.isPresent() ? doubt : part.whyIncomplete;
    }
    return new Listing<>(all, doubt, source);
  }

  public Listing<T> plus(Listing<? extends T> more) {
    var all = new ArrayList<T>(seen);
    all.addAll(more.seen);
    return new Listing<>(all, whyIncomplete.or(more::whyIncomplete), source);
  }

  public Listing<T> sorted(Comparator<? super T> order) {
    var sorted = new ArrayList<T>(seen);
    sorted.sort(order);
    return new Listing<>(sorted, whyIncomplete, source);
  }

  public Listing<T> distinct() {
    return new Listing<>(List.copyOf(new LinkedHashSet<>(seen)), whyIncomplete, source);
  }

  public Listing<T> from(Object otherSource) {
    return new Listing<>(seen, whyIncomplete, otherSource.toString());
  }
}
