package dev.gpuward.base;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value worked out on first use. For one thread. */
public final class Memo<T> implements Supplier<T> {
  private final Supplier<T> source;
  private @Nullable T value;

  public Memo(Supplier<T> source) {
    this.source = source;
  }

  @Override
  public T get() {
    if (value == null) {
      value = source.get();
    }
    return value;
  }
}
