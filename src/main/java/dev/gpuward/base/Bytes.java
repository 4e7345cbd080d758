package dev.gpuward.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/**
 * Bytes as text without loss. UTF-8 reads as itself, and a stray byte B becomes the lone surrogate
 * U+DC00 + B, as in Python. So a file name that is not UTF-8 can be listed and then opened.
 */
public final class Bytes {
  private static final int STRAY = 0xdc00;

  private Bytes() {}

  public static String toText(byte[] bytes) {
    var decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (STRAY + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  public static byte[] of(String text) {
    byte[] plain = text.getBytes(UTF_8);
    if (new String(plain, UTF_8).equals(text)) {
      return plain;
    }
    var bytes = new ByteArrayOutputStream();
    text.codePoints()
        .forEach(
            c ->
                bytes.writeBytes(
                    isStray(c) ? new byte[] {(byte) c} : Character.toString(c).getBytes(UTF_8)));
    return bytes.toByteArray();
  }

  public static boolean isUtf8(String text) {
    return text.codePoints().noneMatch(Bytes::isStray);
  }

  private static boolean isStray(int c) {
    return c >= STRAY && c <= STRAY + 0xff;
  }
}
