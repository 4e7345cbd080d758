package dev.gpuward.host;

/** A test that may need something unknown. */
@FunctionalInterface
public interface Check<T> {
  boolean test(T item) throws Undecided;
}
