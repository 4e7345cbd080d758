package dev.gpuward.os;

import dev.gpuward.base.Sizes;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file's POSIX access control list, as Linux keeps it in an extended attribute. */
public final class Acl {
  private static final int NO_DATA = 61;
  private static final int NOT_SUPPORTED = 95;
  private static final int USER = 0x02;
  private static final int GROUP = 0x08;
  private static final int MASK = 0x10;
  private static final int READ_WRITE = 6;

  private Acl() {}

  /** Whom the list lets read and write, as "user:UID" and "group:GID". */
  public static List<String> readersAndWriters(Path file) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(64 * Sizes.KIB);
      int size =
          Libc.call(
              "getxattr", file.toString(), "system.posix_acl_access", buffer, buffer.byteSize());
      if (size >= 0) {
        return parse(buffer.asSlice(0, size).asByteBuffer());
      }
      if (size == -NO_DATA || size == -NOT_SUPPORTED) {
        return List.of();
      }
      throw new SystemError(-size);
    }
  }

  /** After a 4-byte version, each entry is a 16-bit tag, 16 permission bits and a 32-bit id. */
  static List<String> parse(ByteBuffer attribute) {
    var granted = new ArrayList<String>();
    attribute.order(ByteOrder.LITTLE_ENDIAN).position(4);
    while (attribute.remaining() >= 8) {
      int tag = attribute.getShort();
      boolean allows = (attribute.getShort() & READ_WRITE) == READ_WRITE;
      String id = Integer.toUnsignedString(attribute.getInt());
      if (tag == MASK && !allows) {
        return List.of();
      }
      if (allows && (tag == USER || tag == GROUP)) {
        granted.add((tag == USER ? "user:" : "group:") + id);
      }
    }
    return List.copyOf(granted);
  }
}
