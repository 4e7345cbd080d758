package dev.gpuward.binary;

import static dev.gpuward.binary.Ranges.u16;
import static dev.gpuward.binary.Ranges.u32;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.gpuward.base.Failure;
import dev.gpuward.gpu.amd.GpuTarget;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;

/** Clang's offload bundles, one for each source file. Only the head of each is read. */
final class Bundles {
  private static final String PLAIN = "__CLANG_OFFLOAD_BUNDLE__";
  private static final String COMPRESSED = "CCOB";
  private static final int MOST_ENTRIES = 1024;
  private static final int LONGEST_ID = 256;
  private static final int PAGE = 4096;
  private static final int ZLIB = 0;
  private static final int ZSTD = 1;
  private static final Pattern AMD_ID =
      Pattern.compile("[^-]+-(?:amdgcn|spirv64)-amd-amdhsa--?(.*)");

  private final Ranges file;
  private final Span section;
  private final Set<GpuTarget> found = new TreeSet<>();
  private final Set<String> ids = new HashSet<>();

  private Bundles(Ranges file, Span section) {
    this.file = file;
    this.section = section;
  }

  /** With no readable bundle the targets are unknown, not none. */
  static Listing<GpuTarget> targets(Ranges file, Span section, Predicate<Set<GpuTarget>> enough) {
    var bundles = new Bundles(file, section);
    Optional<UnknownReason> cause = Optional.empty();
    try {
      bundles.walk(enough);
    } catch (Undecided undecided) {
      cause = Optional.of(undecided.why());
    }
    return new Listing<>(List.copyOf(bundles.found), cause, file.path().toString());
  }

  private void walk(Predicate<Set<GpuTarget>> enough) throws Undecided {
    Span.checkPresent(List.of(section), file);
    long at = skipPadding(section.offset());
    while (at < section.end()) {
      long size = readBundle(at);
      if (size <= 0 || size > section.end() - at) {
        throw file.damaged("a bundle of GPU code is larger than its section");
      }
      if (enough.test(found)) {
        throw new Undecided("the rest of " + file.path() + " was not needed");
      }
      at = skipPadding(at + size);
    }
    if (found.isEmpty()) {
      throw new Undecided(file.path() + " has a section for GPU code that names no AMD target");
    }
  }

  private long skipPadding(long from) throws Undecided {
    long at = from;
    while (at < section.end()) {
      ByteBuffer bytes = file.exactly(at, Math.min(PAGE - at % PAGE, section.end() - at));
      while (bytes.hasRemaining()) {
        if (bytes.get() != 0) {
          return at + bytes.position() - 1;
        }
      }
      at += bytes.limit();
    }
    return at;
  }

  /** Returns its size in the file. */
  private long readBundle(long at) throws Undecided {
    ByteBuffer header = file.exactly(at, 32);
    try {
      if (!Ranges.startsWith(header, COMPRESSED)) {
        return readEntries(new Part(at));
      }
      int version = u16(header, 4);
      int method = u16(header, 6);
      if (version < 1 || version > 3 || (method != ZLIB && method != ZSTD)) {
        throw new Undecided(file.path() + " compresses its GPU code in a way that is not known");
      }
      var packed = new Part(at + (version == 1 ? 20 : version == 2 ? 24 : 32));
      try (InputStream plain =
          method == ZLIB ? new InflaterInputStream(packed) : Zstd.open(packed)) {
        readEntries(plain);
      }
      if (version == 1) {
        throw new Undecided(file.path() + " has bundles of no stated size: only one was read");
      }
      return version == 2 ? u32(header, 8) : header.getLong(8);
    } catch (IOException e) {
      throw e.getCause() instanceof Undecided undecided
          ? undecided
          : file.damaged("a bundle of GPU code cannot be read: " + Failure.reason(e));
    } catch (LinkageError e) {
      throw new Undecided(
          file.path() + " is compressed, and zstd cannot be loaded from the temporary folder");
    }
  }

  /** Returns the size of the plain bundle. */
  private long readEntries(InputStream in) throws IOException, Undecided {
    ByteBuffer head = take(in, PLAIN.length() + 8);
    long count = head.getLong(PLAIN.length());
    if (!Ranges.startsWith(head, PLAIN) || count < 0 || count > MOST_ENTRIES) {
      throw new IOException("it has no sound header");
    }
    long size = head.limit();
    long end = 0;
    for (int i = 0; i < count; i++) {
      ByteBuffer entry = take(in, 24);
      long length = entry.getLong(16);
      long last = entry.getLong(0) + entry.getLong(8);
      if (length < 0 || length > LONGEST_ID || (entry.getLong(0) | entry.getLong(8) | last) < 0) {
        throw new IOException("an entry has an impossible size");
      }
      note(ISO_8859_1.decode(take(in, (int) length)).toString());
      size += entry.limit() + length;
      end = Math.max(end, last);
    }
    return Math.max(size, end);
  }

  private void note(String id) throws IOException, Undecided {
    if (!ids.add(id)) {
      return;
    }
    if (ids.size() > MOST_ENTRIES) {
      throw new IOException("it names more than " + MOST_ENTRIES + " targets");
    }
    Matcher amd = AMD_ID.matcher(id);
    if (amd.matches()) {
      found.add(
          GpuTarget.parse(amd.group(1))
              .orElseThrow(
                  () -> new Undecided(file.path() + " names a target that is not known: " + id)));
    }
  }

  /** What is unpacked counts against the budget too. */
  private ByteBuffer take(InputStream in, int length) throws IOException, Undecided {
    file.spend(length);
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("it is cut off");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Apart, so that the native library is loaded only for a file that needs it. */
  private static final class Zstd {
    static InputStream open(InputStream packed) throws IOException {
      return new ZstdInputStreamNoFinalizer(packed);
    }
  }

  /** The rest of the section, handed out in small pieces so that little is read ahead. */
  private final class Part extends InputStream {
    private long at;

    Part(long at) {
      this.at = at;
    }

    @Override
    public int read() throws IOException {
      var one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (at >= section.end()) {
        return -1;
      }
      int count = (int) Math.min(Math.min(length, PAGE), section.end() - at);
      try {
        file.exactly(at, count).get(into, offset, count);
      } catch (Undecided undecided) {
        throw new IOException(undecided);
      }
      at += count;
      return count;
    }
  }
}
