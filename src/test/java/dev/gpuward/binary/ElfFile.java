package dev.gpuward.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes a small 64-bit ELF library, with just the tables that gpuward reads. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is a whole array of its own.
public final class ElfFile {
  static final int DYNAMIC = 0x100;
  private static final int WANTED = 0x500;
  private static final int OFFERED = 0x600;
  private static final int SECTIONS = 0x700;
  private static final int STRINGS = 0x800;
  static final int CODE = 0x1000;

  private final ByteBuffer file = little(CODE);
  private int links;
  private int strings = 1;
  private int wanted;
  private int offered;
  private byte[] code = {};

  public ElfFile() {
    file.put("\177ELF\2\1\1".getBytes(ISO_8859_1)).putShort(16, (short) 3).putShort(18, (short) 62);
    file.putLong(32, 64).putShort(54, (short) 56).putShort(56, (short) 3);
    file.putLong(40, SECTIONS).putShort(60, (short) 2);
    file.putInt(64, 1).putLong(64 + 32, CODE);
    file.putInt(120, 2).putLong(120 + 8, DYNAMIC).putLong(120 + 32, WANTED - DYNAMIC);
    file.putLong(SECTIONS + 24, STRINGS);
    link(5, STRINGS);
  }

  static ByteBuffer little(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * An /etc/ld.so.cache in glibc's layout, whose strings lie in the opposite order to its table.
   */
  public static byte[] loaderCache(String... paths) {
    ByteBuffer cache =
        little(512).put("glibc-ld.so.cache1.1".getBytes(ISO_8859_1)).putInt(paths.length);
    int at = cache.capacity();
    for (int i = 0; i < paths.length; i++) {
      at -= paths[i].length() + 1;
      cache.put(at, paths[i].getBytes(ISO_8859_1)).putInt(48 + 24 * i + 8, at);
    }
    return cache.array();
  }

  public ElfFile forArm() {
    file.putShort(18, (short) 183);
    return this;
  }

  public ElfFile interpreter(String path) {
    file.putInt(176, 3).putLong(176 + 8, STRINGS + string(path));
    return this;
  }

  public ElfFile needs(String... libraries) {
    Arrays.stream(libraries).forEach(library -> link(1, string(library)));
    return this;
  }

  public ElfFile soname(String name) {
    return link(14, string(name));
  }

  public ElfFile rpath(String folders) {
    return link(15, string(folders));
  }

  public ElfFile runpath(String folders) {
    return link(29, string(folders));
  }

  public ElfFile wants(String library, String version) {
    int at = WANTED + 32 * wanted++;
    file.putInt(at + 4, string(library)).putInt(at + 8, 16).putInt(at + 24, string(version));
    if (wanted > 1) {
      file.putInt(at - 32 + 12, 32);
    }
    return needs(library).link(0x6ffffffe, WANTED);
  }

  public ElfFile offers(String version) {
    int at = OFFERED + 28 * offered++;
    file.putInt(at + 12, 20).putInt(at + 20, string(version));
    if (offered > 1) {
      file.putInt(at - 28 + 16, 28);
    }
    return link(0x6ffffffc, OFFERED);
  }

  public ElfFile builtFor(String... targets) {
    return gpuCode(Bundle.plain(targets));
  }

  /** Each bundle starts on a page, as the linker leaves them. */
  public ElfFile gpuCode(byte[]... bundles) {
    var section = new ByteArrayOutputStream();
    for (byte[] bundle : bundles) {
      section.writeBytes(new byte[-section.size() & 4095]);
      section.writeBytes(bundle);
    }
    code = section.toByteArray();
    return section(".hip_fatbin", code.length);
  }

  /** A section at the end of the file, whose bytes the caller may append. */
  public ElfFile section(String name, long size) {
    int at = SECTIONS + 64;
    file.putInt(at, string(name)).putInt(at + 4, 1).putLong(at + 24, CODE).putLong(at + 32, size);
    return this;
  }

  public byte[] bytes() {
    return little(CODE + code.length).put(file.array()).put(code).array();
  }

  private ElfFile link(long tag, long value) {
    int at = DYNAMIC + 16 * links++;
    file.putLong(at, tag).putLong(at + 8, value);
    return this;
  }

  private int string(String text) {
    int at = strings;
    file.put(STRINGS + at, text.getBytes(ISO_8859_1));
    strings += text.length() + 1;
    return at;
  }
}
