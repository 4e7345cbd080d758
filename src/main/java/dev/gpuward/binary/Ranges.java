package dev.gpuward.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Sizes;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * A file of any size, read in small windows. A corrupt file can lead to endless reads, and a host
 * remembers every answer, so each reader may read only so much.
 */
final class Ranges {
  static final long BUDGET = 96 * Sizes.MIB;
  static final int WINDOW = 2048;
  private static final int LONGEST_TEXT = 16 * 1024;
  private static final long LARGEST_FILE = 1L << 43;

  private final Host host;
  private final HostPath path;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowStart;
  private long spent;

  Ranges(Host host, HostPath path) {
    this.host = host;
    this.path = path;
  }

  /** The same file, with a budget of its own. */
  Ranges anew() {
    return new Ranges(host, path);
  }

  HostPath path() {
    return path;
  }

  /** Little-endian, and shorter than asked at the end of the file. */
  ByteBuffer upTo(long offset, long length) throws Undecided {
    if (offset < 0 || offset > LARGEST_FILE || length < 0) {
      throw damaged("it points outside itself");
    }
    if (offset < windowStart || length > windowStart + window.limit() - offset) {
      spend(Math.max(length, WINDOW));
      window = host.range(path, offset, (int) Math.max(length, WINDOW)).require();
      windowStart = offset;
    }
    int at = (int) (offset - windowStart);
    return window
        .slice(at, (int) Math.min(length, window.limit() - at))
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  ByteBuffer exactly(long offset, long length) throws Undecided {
    ByteBuffer bytes = upTo(offset, length);
    if (bytes.limit() < length) {
      throw damaged("it is cut off before byte " + (offset + length));
    }
    return bytes;
  }

  /** The text that ends at the next NUL. */
  String text(long offset) throws Undecided {
    for (int length = 64; length <= LONGEST_TEXT; length *= 4) {
      Optional<String> text = textIn(upTo(offset, length), 0);
      if (text.isPresent()) {
        spend(text.get().length());
        return text.get().contains("/") ? alone(offset, text.get()) : text.get();
      }
    }
    throw damaged("a name in it has no end");
  }

  /** A path is asked for again by itself, so that a capture can give it another name. */
  private String alone(long offset, String path) {
    return host.range(this.path, offset, Bytes.of(path).length)
        .map(
            bytes -> {
              byte[] name = new byte[bytes.remaining()];
              bytes.get(0, name);
              return Bytes.toText(name);
            })
        .ifKnown()
        .orElse(path);
  }

  static Optional<String> textIn(ByteBuffer bytes, long offset) {
    long limit = Math.min(bytes.limit(), offset + LONGEST_TEXT);
    for (long end = offset; end >= 0 && end < limit; end++) {
      if (bytes.get((int) end) == 0) {
        var text = new byte[(int) (end - offset)];
        bytes.get((int) offset, text);
        return Optional.of(Bytes.toText(text));
      }
    }
    return Optional.empty();
  }

  static boolean startsWith(ByteBuffer bytes, String magic) {
    return bytes.limit() >= magic.length()
        && bytes.slice(0, magic.length()).equals(ISO_8859_1.encode(magic));
  }

  static int u16(ByteBuffer bytes, int at) {
    return Short.toUnsignedInt(bytes.getShort(at));
  }

  static long u32(ByteBuffer bytes, int at) {
    return Integer.toUnsignedLong(bytes.getInt(at));
  }

  void spend(long bytes) throws Undecided {
    if (bytes > BUDGET - spent) {
      throw new Undecided(
          path
              + " has more than "
              + Sizes.format(BUDGET)
              + " of tables, which is all that is read");
    }
    spent += bytes;
  }

  Undecided damaged(String how) {
    return new Undecided(
        new UnknownReason(UnknownReason.Kind.GARBLED, path + " is damaged: " + how));
  }
}
