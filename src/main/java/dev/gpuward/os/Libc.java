package dev.gpuward.os;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.stream.Stream;

/** The C library's functions, for those that take and return machine words. */
final class Libc {
  private Libc() {}

  /** What a call returned; errno means something only if the result is negative. */
  record Result(long value, int errno) {}

  /** Each argument is a Long or a MemorySegment. */
  @SuppressWarnings("restricted")
  static Result call(String name, ValueLayout returns, Object... arguments) {
    Linker linker = Linker.nativeLinker();
    MemoryLayout[] layouts =
        Arrays.stream(arguments)
            .map(
                argument ->
                    argument instanceof MemorySegment ? ValueLayout.ADDRESS : ValueLayout.JAVA_LONG)
            .toArray(MemoryLayout[]::new);
    MethodHandle function =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow(name),
            FunctionDescriptor.of(returns, layouts),
            Linker.Option.captureCallState("errno"));
    try (Arena arena = Arena.ofConfined()) {
      MemoryLayout stateLayout = Linker.Option.captureStateLayout();
      MemorySegment state = arena.allocate(stateLayout);
      var value =
          (Number)
              function.invokeWithArguments(
                  Stream.concat(Stream.of(state), Arrays.stream(arguments)).toList());
      long errno = stateLayout.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
      return new Result(value.longValue(), state.get(ValueLayout.JAVA_INT, errno));
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call " + name, e);
    }
  }
}
