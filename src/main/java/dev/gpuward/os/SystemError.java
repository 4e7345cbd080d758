package dev.gpuward.os;

import java.io.IOException;

/** A system call failed. The numbers are Linux's on x86-64 and arm64. */
public final class SystemError extends IOException {
  public static final int NO_SUCH_FILE = 2;
  public static final int NO_SUCH_PROCESS = 3;
  public static final int INTERRUPTED = 4;
  public static final int NOT_A_PROGRAM = 8;
  public static final int TRY_AGAIN = 11;
  public static final int REFUSED_CONNECTION = 111;

  private static final long serialVersionUID = 1;

  private final int errno;

  SystemError(int errno) {
    super(Libc.describe(errno));
    this.errno = errno;
  }

  public int errno() {
    return errno;
  }
}
