package dev.gpuward.host.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Bytes;
import dev.gpuward.host.HostPath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Packs a capture as a .tar.gz. The same capture always gives the same bytes. */
public final class CaptureWriter {
  private CaptureWriter() {}

  public static byte[] pack(Capture capture) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes), "UTF-8")) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      put(
          tar,
          new TarArchiveEntry(CaptureJson.NAME),
          CaptureJson.write(capture).toString().getBytes(UTF_8));
      if (capture.kernelLog.isPresent()) {
        put(tar, new TarArchiveEntry("kernel.log"), Bytes.of(capture.kernelLog.get()));
      }
      putTree(tar, "root", capture.root.touch(HostPath.ROOT));
    }
    return bytes.toByteArray();
  }

  private static void putTree(TarArchiveOutputStream tar, String name, Tree.Entry entry)
      throws IOException {
    if (entry.content != null) {
      put(tar, new TarArchiveEntry(name), entry.content);
    } else if (entry.target != null) {
      var link = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
      link.setLinkName(entry.target);
      put(tar, link, new byte[0]);
    } else if (entry.children != null) {
      put(tar, new TarArchiveEntry(name + "/"), new byte[0]);
      for (Map.Entry<String, Tree.Entry> child : entry.children.entrySet()) {
        putTree(tar, name + "/" + child.getKey(), child.getValue());
      }
    }
  }

  private static void put(TarArchiveOutputStream tar, TarArchiveEntry entry, byte[] content)
      throws IOException {
    entry.setModTime(0);
    entry.setSize(content.length);
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
  }
}
