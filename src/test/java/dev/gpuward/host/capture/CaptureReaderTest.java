package dev.gpuward.host.capture;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.cli.Run.gpuward;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.Sizes;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Samples;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaptureReaderTest {
  private static final String WHOLE = "{\"format\": 1, \"os\": \"linux\", \"covers\": [\"/\"]}";

  @TempDir Path folder;

  private interface Filler {
    void fill(TarArchiveOutputStream tar) throws IOException;
  }

  private Path archive(String manifest, Filler more) throws IOException {
    Path file = folder.resolve("capture.tar.gz");
    try (var tar =
        new TarArchiveOutputStream(
            new GZIPOutputStream(new BufferedOutputStream(Files.newOutputStream(file))))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      put(tar, "capture.json", manifest.getBytes(UTF_8));
      put(tar, "root/etc/passwd", "inside".getBytes(UTF_8));
      more.fill(tar);
    }
    return file;
  }

  private static void put(TarArchiveOutputStream tar, String name, byte[] content)
      throws IOException {
    var entry = new TarArchiveEntry(name);
    entry.setSize(content.length);
    entry.setModTime(0);
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
  }

  private static void link(TarArchiveOutputStream tar, String name, String target)
      throws IOException {
    var entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
    entry.setLinkName(target);
    tar.putArchiveEntry(entry);
    tar.closeArchiveEntry();
  }

  private static void assertRefused(Path capture, String cause) {
    gpuward("doctor", "--json", "--from", capture).isRefused(cause);
  }

  @Test
  void whatIsNoCaptureIsRefusedByItsCause() throws IOException {
    assertRefused(folder.resolve("missing"), "no such file");
    assertRefused(folder, "has no capture.json");
    assertRefused(Files.createFile(folder.resolve("empty")), "is empty");
    assertRefused(
        Files.writeString(folder.resolve("page"), "<html>"), "neither a folder nor a .tar.gz");
  }

  @Test
  void anArchiveCutOffAnywhereIsRefused() throws IOException {
    byte[] whole = CaptureWriter.pack(healthy().capture());
    for (int length = 2; length < whole.length; length += length > whole.length - 40 ? 1 : 37) {
      assertRefused(
          Files.write(folder.resolve("cut.tar.gz"), Arrays.copyOf(whole, length)), "cut off");
    }
  }

  @Test
  void aDamagedArchiveNeverGivesAnotherAnswer() throws IOException {
    byte[] whole = CaptureWriter.pack(healthy().capture());
    var random = new Random(2);
    for (int round = 0; round < 60; round++) {
      byte[] damaged = whole.clone();
      damaged[10 + random.nextInt(damaged.length - 20)] ^= (byte) (1 + random.nextInt(255));
      assertRefused(
          Files.write(folder.resolve("damaged.tar.gz"), damaged), "cannot use the capture");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"format": 2}                                       | upgrade gpuward
      {"os": "linux"}                                     | format is missing
      {"format": 1, "os": "plan9"}                        | os must be one of
      {"format": 1, "os": "linux", "covers": "/"}         | covers must be a list
      {"format": 1, "os": "linux", "covers": ["etc"]}     | covers[0] must be an absolute path
      {"format": 1, "os": "linux", "env": {"A": 1}}       | env.A must be text
      {"format": 1, "os": "linux", "nodes": {"/a": {}}}   | nodes./a.mode is missing
      {"format": 1,                                       | not valid JSON at line 1
      []                                                  | must be an object
      """)
  void aMalformedManifestIsRefusedByItsField(String manifest, String cause) throws IOException {
    assertRefused(archive(manifest, _ -> {}), cause);
  }

  @Test
  void endlessNestingIsRefused() throws IOException {
    assertRefused(archive("[".repeat(100_000), _ -> {}), "nesting depth");
  }

  @Test
  void anEntryThatLeadsOutIsRefused() throws IOException {
    assertRefused(archive(WHOLE, tar -> put(tar, "root/../../x", new byte[0])), "leads out");
  }

  @Test
  void anEntryWrittenThroughALinkIsRefused() throws IOException {
    assertRefused(
        archive(
            WHOLE,
            tar -> {
              link(tar, "root/out", "/tmp");
              put(tar, "root/out/x", new byte[0]);
            }),
        "under a file or a link");
  }

  @Test
  void linksNeverLeaveACapture() throws IOException {
    Host host =
        CaptureReader.open(
            archive(
                WHOLE,
                tar -> {
                  link(tar, "root/a", "/etc/passwd");
                  link(tar, "root/b", "../../../etc/passwd");
                  link(tar, "root/c", "../capture.json");
                }));

    assertThat(host.text(HostPath.of("/a")).ifKnown()).contains("inside");
    assertThat(host.text(HostPath.of("/b")).ifKnown()).contains("inside");
    assertThat(host.text(HostPath.of("/c")).isAbsent()).isTrue();
  }

  @Test
  void aManifestThatIsALinkIsNotFollowed() throws IOException {
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("c")).resolve("capture.json"),
        Files.writeString(folder.resolve("outside"), WHOLE));

    assertRefused(folder.resolve("c"), "not a plain file");
  }

  @Test
  void tooManyBytesAreRefused() throws IOException {
    byte[] zeros = new byte[(int) Sizes.MIB];
    assertRefused(
        archive(
            WHOLE,
            tar -> {
              for (int i = 0; i < 129; i++) {
                put(tar, "root/" + i, zeros);
              }
            }),
        "more than 128 MiB");
  }

  @Test
  void aLogThatWouldFillTheHeapIsRefused() throws IOException {
    assertRefused(
        archive(WHOLE, tar -> put(tar, "kernel.log", new byte[17 << 20])), "larger than 16 MiB");
  }

  @Test
  void tooManyEntriesAreRefusedEvenIfTheyAreOnlyImplied() throws IOException {
    assertRefused(
        archive(
            WHOLE,
            tar -> {
              for (int i = 0; i < 2600; i++) {
                put(tar, "root/" + i + "/a".repeat(100), new byte[0]);
              }
            }),
        "250,000 entries");
  }

  @Test
  void aHugeNameIsRefusedBeforeItIsHeld() throws IOException {
    Path capture =
        archive(
            WHOLE,
            tar -> {
              var name = new TarArchiveEntry("././@LongLink", TarConstants.LF_GNUTYPE_LONGNAME);
              name.setSize(Sizes.MIB);
              tar.putArchiveEntry(name);
              tar.write("n".repeat((int) Sizes.MIB).getBytes(UTF_8));
              tar.closeArchiveEntry();
            });

    assertRefused(capture, "too large");
  }

  @Test
  void aCapturePackedAgainGivesTheSameResult() throws Exception {
    FakeMachine fake = Samples.named("desktop");
    Machines.unpack(fake, folder.resolve("top"));
    Machines.exec("tar", "-czf", folder.resolve("wrapped.tgz"), "-C", folder, "top");
    Machines.exec("tar", "-czf", folder.resolve("dotted.tgz"), "-C", folder.resolve("top"), ".");
    String original =
        gpuward("examine", "--json", "--from", Machines.pack(fake, folder.resolve("original.tgz")))
            .result();

    assertThat(original).contains("gfx1100");
    for (String form : List.of("wrapped.tgz", "dotted.tgz", "top", ".")) {
      assertThat(gpuward("examine", "--json", "--from", folder.resolve(form)).result())
          .isEqualTo(original);
    }
  }

  @Test
  void whatIsNotCoveredIsUnknown() throws IOException {
    Host host =
        CaptureReader.open(
            archive(
                "{\"format\": 1, \"os\": \"linux\", \"covers\": [\"/dev\"], \"listed\": [\"/opt\"], \"unread\": [\"/opt/rocm\"]}",
                _ -> {}));

    assertThat(Stream.of("/dev/kfd", "/opt/other").map(path -> host.stat(HostPath.of(path))))
        .allMatch(Fact::isAbsent);
    assertThat(
            Stream.of(
                host.stat(HostPath.of("/etc/group")),
                host.stat(HostPath.of("/opt/rocm/lib")),
                host.variable("PATH"),
                host.user()))
        .allMatch(fact -> fact.whyUnknown().isPresent());
    assertThat(host.list(HostPath.of("/etc"), "*").whyIncomplete()).isPresent();
  }
}
