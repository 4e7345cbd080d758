package dev.gpuward.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Lets other threads hand work to a thread that waits in a {@link Poll}. */
public final class Mailbox {
  private final Queue<Runnable> work = new ConcurrentLinkedQueue<>();
  private final Descriptor bell;

  public Mailbox() throws SystemError {
    bell =
        new Descriptor(
            Libc.checked("eventfd", 0, Descriptor.CLOSE_ON_EXEC | Descriptor.NON_BLOCKING));
  }

  public void post(Runnable action) {
    work.add(action);
    Libc.call("eventfd_write", bell.number, 1);
  }

  /** A new wait, which also ends once there is work, and does it. */
  public Poll poll() {
    return new Poll().onReadable(bell, this::drain);
  }

  private void drain() {
    try (Arena arena = Arena.ofConfined()) {
      Libc.call("eventfd_read", bell.number, arena.allocate(JAVA_LONG));
    }
    for (Runnable action; (action = work.poll()) != null; ) {
      action.run();
    }
  }
}
