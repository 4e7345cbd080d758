package dev.gpuward.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** This process, and its children, as Linux sees them. */
public final class Self {
  private static final int ADOPT_ORPHANS = 36;
  private static final int NO_HANG_WITH_STOPS = 1 | 2;
  private static final int READ_WRITE = 2;
  private static final int GET_DESCRIPTOR_FLAGS = 1;
  private static final int LONGEST_PATH = 4096;
  private static final int WINDOW_SIZE = 0x5413;

  /** What became of a child, from the status that waitpid gives. */
  public record Change(int pid, int status) {
    public OptionalInt stoppedBy() {
      return (status & 0xff) == 0x7f ? OptionalInt.of(status >> 8 & 0xff) : OptionalInt.empty();
    }

    public boolean wasKilledBy(Signal signal) {
      return (status & 0x7f) == signal.number();
    }

    /** As a shell gives it: 128 + n after signal n. */
    public int exitCode() {
      return (status & 0x7f) == 0 ? status >> 8 & 0xff : 128 + (status & 0x7f);
    }
  }

  private Self() {}

  public static int pid() {
    return Libc.call("getpid");
  }

  /** The effective one. It is read from /proc, as the first native call of a process is slow. */
  public static long uid() {
    try {
      String ids =
          Text.fields(Files.readString(Path.of("/proc/self/status"), ISO_8859_1), ':')
              .getOrDefault("Uid", "");
      return Long.parseLong(Text.words(ids).get(1));
    } catch (IOException e) {
      throw Failure.of("cannot read /proc/self/status", e);
    }
  }

  /** Milliseconds since the boot, less time asleep. Every process reads the same clock. */
  public static long now() {
    return System.nanoTime() / 1_000_000;
  }

  /** From now on a descendant whose parent dies becomes our child. */
  public static void adoptOrphans() throws SystemError {
    Libc.checked("prctl", ADOPT_ORPHANS, 1, 0, 0, 0);
  }

  /** Reaps the children that have ended, and reports stops. Returns whether any child is left. */
  public static boolean reap(Consumer<Change> changes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment status = arena.allocate(JAVA_INT);
      int pid;
      while ((pid = Libc.call("waitpid", -1, status, NO_HANG_WITH_STOPS)) > 0) {
        changes.accept(new Change(pid, status.get(JAVA_INT, 0)));
      }
      return pid == 0;
    }
  }

  /**
   * The exact name of the current folder, as {@link Bytes} text. Java's own may have lost bytes.
   */
  public static String folder() throws SystemError {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(LONGEST_PATH);
      int length = Libc.checked("readlink", "/proc/self/cwd", name, LONGEST_PATH);
      return Bytes.toText(name.asSlice(0, length).toArray(JAVA_BYTE));
    }
  }

  /** Children start there from now on. Java goes on resolving its own paths against the old one. */
  public static void changeFolder(String folder) throws SystemError {
    Libc.checked("chdir", folder);
  }

  /** Returns the mask that it replaces. */
  public static int setUmask(int mask) {
    return Libc.call("umask", mask);
  }

  /** The id of that process's session, or a negative number if there is no such process. */
  public static int sessionOf(int pid) {
    return Libc.call("getsid", pid);
  }

  public static boolean sharesGroupWith(int pid) {
    return Libc.call("getpgid", pid) == Libc.call("getpgid", 0);
  }

  /** The width of our terminal, if the descriptor leads to it and we are its foreground job. */
  public static OptionalInt foregroundColumns(int descriptor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment size = arena.allocate(JAVA_SHORT, 4);
      Libc.call("ioctl", descriptor, WINDOW_SIZE, size);
      int columns = Short.toUnsignedInt(size.getAtIndex(JAVA_SHORT, 1));
      return columns > 0 && Libc.call("tcgetpgrp", descriptor) == Libc.call("getpgid", 0)
          ? OptionalInt.of(columns)
          : OptionalInt.empty();
    }
  }

  /** The open descriptors, and the one that listed them. */
  public static List<Integer> descriptors() throws IOException {
    String[] names = new File("/proc/self/fd").list();
    if (names == null) {
      throw new IOException("/proc/self/fd cannot be listed");
    }
    return Arrays.stream(names).map(Integer::valueOf).toList();
  }

  /** Whether a descriptor is open, and is not marked to be closed on exec. */
  public static boolean isInheritable(int descriptor) {
    return Libc.call("fcntl", descriptor, GET_DESCRIPTOR_FLAGS) == 0;
  }

  /** Lets go of what a descriptor leads to, and keeps its number from being used again. */
  public static void redirectToNull(int descriptor) throws SystemError {
    try (var nothing = new Descriptor(Libc.checked("open", "/dev/null", READ_WRITE))) {
      Libc.checked("dup2", nothing.number, descriptor);
    }
  }

  /** Runs foreign code that may print, and keeps that off our stdout. */
  public static <T> T withoutStdout(Supplier<T> work) throws SystemError {
    try (var stdout = new Descriptor(Libc.checked("dup", 1))) {
      redirectToNull(1);
      try {
        return work.get();
      } finally {
        Libc.call("fflush", 0);
        Libc.call("dup2", stdout.number, 1);
      }
    }
  }
}
