package dev.gpuward.base;

import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Waits for work that may never return, such as a call into a driver. */
public final class Deadline {
  private Deadline() {}

  /** Empty if it is late. Its thread is then left behind, since it cannot be woken. */
  public static <T> Optional<T> within(long millis, Supplier<T> work) {
    var task = new FutureTask<>(work::get);
    Thread.ofPlatform().daemon().start(task);
    return await(task, millis);
  }

  /** Empty if it is not done by then. What the task threw is thrown here. */
  public static <T> Optional<T> await(Future<T> task, long millis) {
    try {
      return Optional.of(task.get(millis, TimeUnit.MILLISECONDS));
    } catch (TimeoutException _) {
      return Optional.empty();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted", e);
    }
  }
}
