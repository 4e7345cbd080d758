package dev.gpuward.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Sizes;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** The child process that holds 64 MiB of a GPU's memory, and exits by itself after 30 s. */
public final class TestBuffer {
  public static final long BYTES = 64 * Sizes.MIB;
  public static final int VRAM = 4;
  public static final int GTT = 2;

  static final long GEM_CREATE = 0xC0206440L;
  static final long GEM_VA = 0x40286448L;

  private static final int READ_WRITE = 2;

  private TestBuffer() {}

  /** The arguments: "amd", a render node and a domain; or "nvidia" and a PCI address. */
  public static void main(String[] words) throws InterruptedException {
    try (Arena arena = Arena.ofConfined()) {
      if (words[0].equals("amd")) {
        allocateOnAmd(arena, words[1], Integer.parseInt(words[2]));
      } else {
        allocateOnNvidia(arena, words[1]);
      }
    } catch (IOException | IllegalArgumentException e) {
      System.err.println("cannot allocate on " + words[1] + ": " + e.getMessage());
      System.exit(1);
    }
    // Its exit frees the buffer, which is the path under test.
    Thread.sleep(30 * Durations.SECOND);
  }

  /** Size, alignment, domain and flags. The handle comes back in the first four bytes. */
  static long[] creation(int domain) {
    return new long[] {BYTES, 4096, domain, 0};
  }

  /** Handle; the operation "map" with the flags "read" and "write"; address, offset and size. */
  static long[] mapping(int handle) {
    return new long[] {Integer.toUnsignedLong(handle), 1 | 6L << 32, 1L << 32, 0, BYTES};
  }

  /** Old kernels count a buffer only once it is mapped. */
  private static void allocateOnAmd(Arena arena, String node, int domain) throws SystemError {
    int card = Libc.checked("open", node, READ_WRITE);
    MemorySegment creation = arena.allocateFrom(JAVA_LONG, creation(domain));
    Libc.checked("ioctl", card, GEM_CREATE, creation);
    Libc.checked(
        "ioctl", card, GEM_VA, arena.allocateFrom(JAVA_LONG, mapping(creation.get(JAVA_INT, 0))));
  }

  @SuppressWarnings("restricted")
  private static void allocateOnNvidia(Arena arena, String pci) throws IOException {
    SymbolLookup cuda = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());
    MemorySegment answer = arena.allocate(JAVA_LONG);
    call(cuda, "cuInit", 0);
    call(cuda, "cuDeviceGetByPCIBusId", answer, pci);
    call(cuda, "cuDevicePrimaryCtxRetain", answer, answer.get(JAVA_INT, 0));
    call(cuda, "cuCtxSetCurrent", answer.get(JAVA_LONG, 0));
    call(cuda, "cuMemAlloc_v2", answer, BYTES);
  }

  private static void call(SymbolLookup cuda, String function, Object... arguments)
      throws IOException {
    int status =
        Libc.call(
            cuda.find(function).orElseThrow(() -> new IOException("libcuda has no " + function)),
            arguments);
    if (status != 0) {
      throw new IOException(function + " gave error " + status);
    }
  }
}
