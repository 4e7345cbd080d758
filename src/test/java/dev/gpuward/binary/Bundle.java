package dev.gpuward.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.Deflater;

/** Writes offload bundles. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is a whole array of its own.
public final class Bundle {
  private Bundle() {}

  public static byte[] plain(String... targets) {
    return sized(1024, targets);
  }

  /** Its code is noise, which does not compress. */
  public static byte[] sized(int size, String... targets) {
    ByteBuffer bundle = ElfFile.little(size);
    new Random(size).nextBytes(bundle.array());
    bundle.put("__CLANG_OFFLOAD_BUNDLE__".getBytes(ISO_8859_1)).putLong(targets.length + 1);
    Stream.concat(
            Stream.of("host-x86_64-unknown-linux-gnu-"),
            Arrays.stream(targets).map(target -> "hipv4-amdgcn-amd-amdhsa--" + target))
        .forEach(
            id ->
                bundle
                    .putLong(size - 16)
                    .putLong(16)
                    .putLong(id.length())
                    .put(id.getBytes(ISO_8859_1)));
    return bundle.array();
  }

  public static byte[] zstd(int version, byte[] plain) {
    return compressed(version, 1, plain.length, Zstd.compress(plain));
  }

  public static byte[] zlib(int version, byte[] plain) {
    var deflater = new Deflater();
    deflater.setInput(plain);
    deflater.finish();
    var packed = new byte[plain.length * 2];
    int length = deflater.deflate(packed);
    deflater.end();
    return compressed(version, 0, plain.length, Arrays.copyOf(packed, length));
  }

  private static byte[] compressed(int version, int method, int plainSize, byte[] packed) {
    int total = (version == 1 ? 20 : version == 2 ? 24 : 32) + packed.length;
    ByteBuffer bundle = ElfFile.little(total).put("CCOB".getBytes(ISO_8859_1));
    bundle.putShort((short) version).putShort((short) method);
    switch (version) {
      case 1 -> bundle.putInt(plainSize);
      case 2 -> bundle.putInt(total).putInt(plainSize);
      default -> bundle.putLong(total).putLong(plainSize);
    }
    return bundle.putLong(0).put(packed).array();
  }
}
