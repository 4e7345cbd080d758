package dev.gpuward.os;

import java.util.Optional;

/** A handle on one process. A later process with the same pid is out of its reach. */
public record Pidfd(Descriptor descriptor) implements AutoCloseable {
  private static final int SEND_SIGNAL = 424;
  private static final int OPEN = 434;

  /** Empty if there is no such process. The descriptor becomes readable when it exits. */
  public static Optional<Pidfd> open(int pid) throws SystemError {
    int number = Libc.call("syscall", OPEN, pid, 0);
    if (number < 0 && number != -SystemError.NO_SUCH_PROCESS) {
      throw new SystemError(-number);
    }
    return number < 0 ? Optional.empty() : Optional.of(new Pidfd(new Descriptor(number)));
  }

  /** Does nothing to a process that has exited. */
  public void send(Signal signal) throws SystemError {
    int result = Libc.call("syscall", SEND_SIGNAL, descriptor.number, signal.number(), 0, 0);
    if (result < 0 && result != -SystemError.NO_SUCH_PROCESS) {
      throw new SystemError(-result);
    }
  }

  @Override
  public void close() {
    descriptor.close();
  }
}
