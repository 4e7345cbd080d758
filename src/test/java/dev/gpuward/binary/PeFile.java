package dev.gpuward.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;

/** Writes a small 64-bit DLL, with one section that maps the whole file. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is a whole array of its own.
public final class PeFile {
  private static final int IMPORTS = 0x200;
  private static final int EXPORTS = 0x300;
  private static final int CODE = 0x800;
  private static final int SECTIONS = 88 + 128;

  private final ByteBuffer file = ElfFile.little(CODE + 1024);
  private int free = 0x400;
  private int imports;

  public PeFile() {
    file.put(0, "MZ".getBytes(ISO_8859_1)).putInt(60, 64).put(64, "PE".getBytes(ISO_8859_1));
    file.putShort(68, (short) 0x8664).putShort(70, (short) 1).putShort(84, (short) 128);
    file.putShort(88, (short) 0x20b).putInt(88 + 112, EXPORTS).putInt(88 + 120, IMPORTS);
    file.putInt(SECTIONS + 16, CODE).putInt(EXPORTS + 32, EXPORTS + 40);
  }

  public PeFile takes(String library, String function) {
    int at = IMPORTS + 20 * imports++;
    file.putInt(at + 12, string(library));
    int name = string("\0\0" + function);
    file.putInt(at, free).putLong(free, name);
    free += 16;
    return this;
  }

  public PeFile gives(String function) {
    int count = file.getInt(EXPORTS + 24);
    file.putInt(EXPORTS + 24, count + 1).putInt(EXPORTS + 40 + 4 * count, string(function));
    return this;
  }

  public PeFile builtFor(String... targets) {
    int at = SECTIONS + 40;
    file.putShort(70, (short) 2).put(at, ".hip_fat".getBytes(ISO_8859_1));
    file.putInt(at + 12, CODE).putInt(at + 16, 1024).putInt(at + 20, CODE);
    file.put(CODE, Bundle.plain(targets));
    return this;
  }

  public byte[] bytes() {
    return file.array().clone();
  }

  private int string(String text) {
    int at = free;
    file.put(at, text.getBytes(ISO_8859_1));
    free += text.length() + 1;
    return at;
  }
}
