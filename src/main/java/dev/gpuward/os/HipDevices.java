package dev.gpuward.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;

/**
 * Asks HIP for its devices. It runs only within {@link NativeProbe}. It avoids
 * hipGetDeviceProperties, whose layout depends on the version.
 */
record HipDevices(NativeProbe library, Arena arena) {
  private static final int NO_DEVICE = 100;
  private static final int INVALID_DEVICE = 101;
  private static final int TEXT = 256;

  void list() {
    int started = library.callForInt("hipInit", 0);
    MemorySegment number = arena.allocate(ValueLayout.JAVA_INT);
    if (library.callForInt("hipRuntimeGetVersion", number) == 0) {
      int version = number.get(ValueLayout.JAVA_INT, 0);
      NativeProbe.tell(
          "version",
          version / 10_000_000 + "." + version / 100_000 % 100 + "." + version % 100_000);
    }
    int counted = library.callForInt("hipGetDeviceCount", number);
    // Without a device, some versions of hipInit say that the device is invalid.
    if (counted == NO_DEVICE && Set.of(0, NO_DEVICE, INVALID_DEVICE).contains(started)) {
      return;
    }
    check("hipInit", started);
    check("hipGetDeviceCount", counted);
    for (int ordinal = 0; ordinal < number.get(ValueLayout.JAVA_INT, 0); ordinal++) {
      describe(ordinal);
    }
  }

  private void describe(int ordinal) {
    MemorySegment handle = arena.allocate(ValueLayout.JAVA_INT);
    check("hipDeviceGet", library.callForInt("hipDeviceGet", handle, ordinal));
    int device = handle.get(ValueLayout.JAVA_INT, 0);
    MemorySegment name = arena.allocate(TEXT + 1);
    MemorySegment address = arena.allocate(TEXT + 1);
    // AMD's is sixteen letters, with no NUL of its own.
    MemorySegment uuid = arena.allocate(17);
    MemorySegment total = arena.allocate(ValueLayout.JAVA_LONG);
    MemorySegment free = arena.allocate(ValueLayout.JAVA_LONG);
    MemorySegment unused = arena.allocate(ValueLayout.JAVA_LONG);
    boolean hasUuid =
        gives("hipDeviceGetUuid", uuid, device) && uuid.getString(0).matches("\\p{XDigit}{16}");
    NativeProbe.tell(
        "device",
        "HIP" + ordinal,
        gives("hipDeviceGetName", name, TEXT, device) ? name.getString(0) : "",
        "gpu",
        gives("hipSetDevice", ordinal) && gives("hipMemGetInfo", free, unused)
            ? Long.toString(free.get(ValueLayout.JAVA_LONG, 0))
            : "",
        gives("hipDeviceTotalMem", total, device)
            ? Long.toString(total.get(ValueLayout.JAVA_LONG, 0))
            : "",
        gives("hipDeviceGetPCIBusId", address, TEXT, ordinal) ? address.getString(0) : "",
        hasUuid ? "GPU-" + uuid.getString(0) : "");
  }

  private boolean gives(String function, Object... arguments) {
    return library.has(function) && library.callForInt(function, arguments) == 0;
  }

  private void check(String function, int code) {
    if (code != 0) {
      String name =
          library.has("hipGetErrorName")
              ? NativeProbe.text(library.callForWord("hipGetErrorName", code))
              : "an error";
      throw new IllegalStateException(function + " returned " + name + " (" + code + ")");
    }
  }
}
