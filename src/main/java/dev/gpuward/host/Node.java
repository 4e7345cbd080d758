package dev.gpuward.host;

import dev.gpuward.base.Numbers;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The type, permission bits and owner of a file, folder or device. */
public record Node(Type type, int mode, long uid, long gid) {
  public enum Type {
    FILE,
    DIR,
    CHAR,
    BLOCK,
    OTHER;

    public static Optional<Type> parse(String text) {
      return Arrays.stream(values()).filter(type -> type.toString().equals(text)).findAny();
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int READ_WRITE = 6;

  /** Whom a user namespace shows as the owner of what it does not map. */
  private static final long NOBODY = 65534;

  /** From a mode as stat(2) gives it, with the type in its high bits. */
  public static Node ofUnix(int mode, long uid, long gid) {
    Type type =
        switch (mode & 0170000) {
          case 0100000 -> Type.FILE;
          case 0040000 -> Type.DIR;
          case 0020000 -> Type.CHAR;
          case 0060000 -> Type.BLOCK;
          default -> Type.OTHER;
        };
    return new Node(type, mode & 07777, uid, gid);
  }

  /**
   * Whether owner and mode let that user read and write. As in the kernel, the first class that
   * fits decides.
   */
  public boolean letsIn(User user) {
    if (user.isRoot() && !isUnmapped()) {
      return true;
    }
    int shift = user.uid() == uid ? 6 : user.gids().contains(gid) ? 3 : 0;
    return (mode >> shift & READ_WRITE) == READ_WRITE;
  }

  public boolean letsGroupIn() {
    return (mode >> 3 & READ_WRITE) == READ_WRITE;
  }

  public boolean isUnmapped() {
    return uid == NOBODY;
  }

  public boolean isDirectory() {
    return type == Type.DIR;
  }

  /** For example "0660". */
  public String octalMode() {
    return Integer.toOctalString(010000 | mode).substring(1);
  }

  public List<String> encode() {
    return List.of(type.toString(), octalMode(), Long.toString(uid), Long.toString(gid));
  }

  public static Optional<Node> decode(List<String> values) {
    if (values.size() != 4) {
      return Optional.empty();
    }
    Optional<Type> type = Type.parse(values.get(0));
    Optional<Integer> mode = Numbers.octal(values.get(1)).map(bits -> bits.intValue() & 07777);
    Optional<Long> uid = Numbers.decimal(values.get(2));
    Optional<Long> gid = Numbers.decimal(values.get(3));
    return type.isPresent() && mode.isPresent() && uid.isPresent() && gid.isPresent()
        ? Optional.of(new Node(type.get(), mode.get(), uid.get(), gid.get()))
        : Optional.empty();
  }
}
