package dev.gpuward.os;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;

/** A program that loads a HIP library and prints which of the given calls it provides. */
public final class HipLookup {
  /** Starts the line of the answer, as the library may print too. */
  public static final String MARK = "gpuward-provides:";

  private static final int INVALID_VALUE = 1;

  private HipLookup() {}

  /** Arguments: the library, then the names. If it cannot tell, it says why on stderr. */
  @SuppressWarnings("restricted")
  public static void main(String[] arguments) {
    try {
      var library = SymbolLookup.libraryLookup(Path.of(arguments[0]), Arena.global());
      var found = new StringJoiner(" ", "\n" + MARK, "");
      for (String name : List.of(arguments).subList(1, arguments.length)) {
        if (provides(library, name)) {
          found.add(name);
        }
      }
      System.out.println(found);
    } catch (Throwable e) {
      System.err.println(e.getMessage());
    }
    // The runtime's own exit handlers can hang on a sick GPU.
    Runtime.getRuntime().halt(0);
  }

  /** HIP hides its newest calls from the linker, and hands them out through hipGetProcAddress. */
  @SuppressWarnings("restricted")
  private static boolean provides(SymbolLookup library, String name) throws Throwable {
    if (library.find("hipGetProcAddress").isEmpty()) {
      return false;
    }
    Linker linker = Linker.nativeLinker();
    MemorySegment version = Arena.global().allocate(ValueLayout.JAVA_INT);
    MemorySegment address = Arena.global().allocate(ValueLayout.JAVA_LONG);
    MemorySegment status = Arena.global().allocate(ValueLayout.JAVA_INT);
    int error =
        (int)
            linker
                .downcallHandle(
                    library.findOrThrow("hipRuntimeGetVersion"),
                    FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS))
                .invoke(version);
    if (error != 0) {
      throw new IOException("hipRuntimeGetVersion failed with error " + error);
    }
    error =
        (int)
            linker
                .downcallHandle(
                    library.findOrThrow("hipGetProcAddress"),
                    FunctionDescriptor.of(
                        ValueLayout.JAVA_INT,
                        ValueLayout.ADDRESS,
                        ValueLayout.ADDRESS,
                        ValueLayout.JAVA_INT,
                        ValueLayout.JAVA_LONG,
                        ValueLayout.ADDRESS))
                .invoke(
                    Arena.global().allocateFrom(name),
                    address,
                    version.get(ValueLayout.JAVA_INT, 0),
                    0L,
                    status);
    // Without a usable GPU it fails for every name, which says nothing of the library.
    if (error != 0 && error != INVALID_VALUE) {
      throw new IOException("hipGetProcAddress failed with error " + error);
    }
    return error == 0
        && status.get(ValueLayout.JAVA_INT, 0) == 0
        && address.get(ValueLayout.JAVA_LONG, 0) != 0;
  }
}
