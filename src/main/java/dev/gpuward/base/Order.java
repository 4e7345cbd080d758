package dev.gpuward.base;

import java.util.Comparator;
import java.util.function.Function;

/** Comparators. The JDK's are serializable lambdas, which the start-up cache cannot hold. */
public final class Order {
  private Order() {}

  public static <T, K extends Comparable<? super K>> Comparator<T> by(
      Function<? super T, ? extends K> key) {
    return (a, b) -> key.apply(a).compareTo(key.apply(b));
  }
}
