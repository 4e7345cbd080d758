package dev.gpuward.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls C functions whose arguments all travel in integer registers, and that return an int. */
final class Libc {
  private static final int MOST_ARGUMENTS = 6;
  private static final MemoryLayout STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  /** One shape serves every function, since linking a shape takes tens of milliseconds. */
  @SuppressWarnings("restricted")
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  private static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();

  private Libc() {}

  /** Returns the result, or minus errno for -1. An argument is a number, memory or text. */
  static int call(String name, Object... arguments) {
    return call(find(name), arguments);
  }

  static int call(MemorySegment function, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(STATE);
      int result = (int) invoke(function, state, arena, arguments);
      return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
    }
  }

  /** For a call whose failure is an error. */
  static int checked(String name, Object... arguments) throws SystemError {
    int result = call(name, arguments);
    if (result < 0) {
      throw new SystemError(-result);
    }
    return result;
  }

  /** For example "no such file or directory". */
  @SuppressWarnings("restricted")
  static String describe(int errno) {
    try (Arena arena = Arena.ofConfined()) {
      long text = invoke(find("strerror"), arena.allocate(STATE), arena, errno);
      byte[] bytes =
          MemorySegment.ofAddress(text)
              .reinterpret(Integer.MAX_VALUE)
              .getString(0, ISO_8859_1)
              .getBytes(ISO_8859_1);
      return new String(bytes, Charset.forName(System.getProperty("native.encoding")))
          .toLowerCase(Locale.ROOT);
    }
  }

  /** A C string of exactly the bytes that the text stands for: see {@link Bytes}. */
  static MemorySegment string(Arena arena, String text) {
    return arena.allocateFrom(JAVA_BYTE, Bytes.of(text + '\0'));
  }

  private static MemorySegment find(String name) {
    return FUNCTIONS.computeIfAbsent(
        name, _ -> Linker.nativeLinker().defaultLookup().findOrThrow(name));
  }

  private static long invoke(
      MemorySegment function, MemorySegment state, Arena arena, Object... arguments) {
    long[] words = new long[MOST_ARGUMENTS];
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i] instanceof String text ? string(arena, text) : arguments[i];
      words[i] =
          argument instanceof MemorySegment memory
              ? memory.address()
              : ((Number) argument).longValue();
    }
    try {
      return (long)
          CALL.invokeExact(
              function, state, words[0], words[1], words[2], words[3], words[4], words[5]);
    } catch (Throwable e) {
      throw new IllegalStateException("a native call failed", e);
    }
  }
}
