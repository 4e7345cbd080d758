package dev.gpuward.host.capture;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Sizes;
import dev.gpuward.host.HostPath;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Feeds the entries of a .tar.gz to a {@link CaptureReader}. */
final class TarInput extends FilterInputStream {
  /** Room for an entry's headers and padding. The tar library holds a long name whole in memory. */
  private static final long HEADER_ROOM = 64 * Sizes.KIB;

  private long allowance = HEADER_ROOM;

  private TarInput(InputStream unpacked) {
    super(unpacked);
  }

  static void read(InputStream file, CaptureReader reader) throws IOException {
    var packed = new BufferedInputStream(file);
    packed.mark(2);
    int first = packed.read();
    if (first < 0) {
      throw new Failure("the file is empty");
    }
    if (first != 0x1f || packed.read() != 0x8b) {
      throw new Failure("it is neither a folder nor a .tar.gz archive");
    }
    packed.reset();
    try (var unpacked = new TarInput(new GZIPInputStream(packed));
        var tar = new TarArchiveInputStream(unpacked, "UTF-8")) {
      for (TarArchiveEntry entry;
          (entry = tar.getNextEntry()) != null;
          unpacked.allowance = HEADER_ROOM) {
        HostPath path =
            reader.admit(entry.getName(), entry.getRealSize() + entry.getLinkName().length());
        unpacked.allowance += entry.getSize();
        add(entry, path, tar, reader.tree());
      }
      // The checksum is at the very end.
      unpacked.allowance = Sizes.MIB;
      unpacked.transferTo(OutputStream.nullOutputStream());
    } catch (EOFException e) {
      throw new Failure("the archive is cut off", e);
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure("the archive is damaged, or holds no tar: " + e.getMessage(), e);
    }
  }

  private static void add(TarArchiveEntry entry, HostPath path, InputStream content, Tree tree)
      throws IOException {
    if (path.name().startsWith("._") || path.names().contains("__MACOSX")) {
      return; // What macOS adds when it packs a folder.
    }
    if (entry.isDirectory()) {
      tree.putFolder(path);
    } else if (entry.isSymbolicLink()) {
      tree.putLink(path, entry.getLinkName());
    } else if (entry.isLink()) {
      tree.putFile(
          path,
          tree.get(HostPath.of(entry.getLinkName()))
              .map(original -> original.content)
              .orElseThrow(
                  () ->
                      new Failure(
                          "its entry " + entry.getName() + " is a hard link to no file in it")));
    } else if (entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()) {
      tree.touch(path);
    } else {
      byte[] bytes = new byte[(int) entry.getRealSize()];
      if (content.readNBytes(bytes, 0, bytes.length) < bytes.length) {
        throw new EOFException();
      }
      tree.putFile(path, bytes);
    }
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    allowance -= Math.max(0, count);
    if (allowance < 0) {
      throw new IOException("a header or its padding is too large");
    }
    return count;
  }
}
