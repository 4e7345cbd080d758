package dev.gpuward.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;

/**
 * A program that opens an unnamed file with O_DIRECT in a folder, and prints errno or 0. On a
 * frozen file system the call cannot be interrupted, so it must not be made in gpuward's own
 * process.
 */
public final class UnnamedFile {
  private static final long READ_WRITE = 2;
  private static final long UNNAMED = 020000000;

  private UnnamedFile() {}

  /** The argument is the folder's path in hex, as it need not be text. */
  public static void main(String[] folder) {
    String processor = System.getProperty("os.arch");
    boolean arm = processor.equals("aarch64");
    long directory = arm || processor.startsWith("ppc") ? 040000 : 0200000;
    long direct = arm ? 0200000 : processor.startsWith("ppc") ? 0400000 : 040000;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment path =
          arena.allocateFrom(ValueLayout.JAVA_BYTE, HexFormat.of().parseHex(folder[0] + "00"));
      int opened = Libc.call("open", path, UNNAMED | directory | direct | READ_WRITE, 0600);
      System.out.println(Math.max(0, -opened));
    }
  }
}
