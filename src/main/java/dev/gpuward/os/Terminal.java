package dev.gpuward.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.OptionalInt;

/** The terminal on standard output. */
public final class Terminal {
  private static final long STDOUT = 1;
  private static final long TIOCGWINSZ = 0x5413;

  private Terminal() {}

  /** Its width, if it is a Linux terminal that knows it. */
  public static OptionalInt columns() {
    if (!System.getProperty("os.name").equals("Linux")) {
      return OptionalInt.empty();
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment size = arena.allocate(ValueLayout.JAVA_SHORT, 4);
      Libc.Result result = Libc.call("ioctl", ValueLayout.JAVA_INT, STDOUT, TIOCGWINSZ, size);
      int columns = size.getAtIndex(ValueLayout.JAVA_SHORT, 1);
      return result.value() == 0 && columns > 0 ? OptionalInt.of(columns) : OptionalInt.empty();
    }
  }
}
