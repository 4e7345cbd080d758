package dev.gpuward;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.MI300X;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Gfx;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Search;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.capture.CaptureWriter;
import dev.gpuward.os.Child;
import dev.gpuward.os.NativeProbe;
import dev.gpuward.stack.Machine;
import dev.gpuward.stack.binary.Binary;
import dev.gpuward.stack.binary.Bundle;
import dev.gpuward.stack.binary.ElfFile;
import dev.gpuward.stack.binary.LoadCheck;
import dev.gpuward.stack.binary.Obstacle;
import dev.gpuward.stack.binary.PeFile;
import dev.gpuward.stack.runtime.Choice;
import dev.gpuward.stack.runtime.Evidence;
import dev.gpuward.stack.runtime.Inspection;
import dev.gpuward.stack.runtime.Reply;
import dev.gpuward.stack.runtime.Selection;
import dev.gpuward.stack.runtime.view.RuntimeJson;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.sample.Sketch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Run by .ci/fuzz, not with the tests. A parser may answer "unknown" or throw a {@link Failure};
 * any other exception, a hang or a full heap is a finding, and becomes a plain test.
 */
class ParserFuzz {
  private static final HostPath FILE = HostPath.of("/b/libggml.so");

  static Stream<byte[]> elves() {
    return Stream.of(
        new ElfFile()
            .interpreter("/b/libggml.so")
            .soname("a")
            .wants("a", "V1")
            .offers("V2")
            .needs("b")
            .rpath("$ORIGIN:x")
            .builtFor("gfx942")
            .bytes());
  }

  @MethodSource("elves")
  @FuzzTest
  void elf(byte[] file) {
    inspect(ubuntu().bytes(FILE.toString(), file).host());
  }

  static Stream<byte[]> dlls() {
    return Stream.of(
        new PeFile()
            .takes("libggml.so", "f")
            .takes("b", "g")
            .gives("f")
            .builtFor("gfx942")
            .bytes());
  }

  @MethodSource("dlls")
  @FuzzTest
  void pe(byte[] file) {
    inspect(Sketch.windows().bytes(FILE.toString(), file).host());
  }

  static Stream<byte[]> bundles() {
    byte[] plain = Bundle.sized(256, "gfx90a:xnack+", "gfx11-generic");
    return Stream.of(plain, Bundle.zstd(2, plain), Bundle.zstd(3, plain), Bundle.zlib(1, plain));
  }

  @MethodSource("bundles")
  @FuzzTest
  void bundle(byte[] section) {
    inspect(ubuntu().bytes(FILE.toString(), new ElfFile().gpuCode(section).bytes()).host());
  }

  static Stream<byte[]> caches() {
    return Stream.of(ElfFile.loaderCache("/x/liba.so", "/y/liba.so"));
  }

  @MethodSource("caches")
  @FuzzTest
  void loaderCache(byte[] cache) {
    inspect(
        ubuntu()
            .bytes("/etc/ld.so.cache", cache)
            .bytes(FILE.toString(), new ElfFile().needs("liba.so").bytes())
            .host());
  }

  private static void inspect(Host host) {
    Fact<Obstacle> obstacle =
        LoadCheck.firstObstacle(
            host, FILE, new Machine(host).session(), List.of(Gfx.of("gfx1100")));
    if (obstacle.isAbsent()) {
      assertThat(Binary.read(host, FILE).isKnown()).as("only a sound file loads").isTrue();
    }
    mayRefuse(
        () -> new RuntimeJson(host.os()).inspection(Inspection.of(host, FILE.parent())).toString());
  }

  static Stream<byte[]> manifests() {
    return Stream.of(
        Bytes.of(
            """
            {"format": 1, "id": "a", "abi": "ggml", "os": "linux", "arch": "x86_64", "backend": "rocm",
             "targets": ["gfx942:xnack-"], "needs": ["libz.so.1"], "min_driver": "6.1",
             "libraries": ["libggml.so"], "priority": 1}"""));
  }

  @MethodSource("manifests")
  @FuzzTest
  void manifest(byte[] json) {
    Host host =
        ubuntu()
            .with(MI300X)
            .bytes(FILE.toString(), new ElfFile().bytes())
            .bytes("/b/runtime.json", json)
            .host();
    mayRefuse(
        () ->
            new RuntimeJson(host.os())
                .selection(Selection.of(host, List.of(FILE.parent())))
                .toString());
  }

  static Stream<byte[]> words() {
    return Stream.of(
            "cuda12",
            "pci:0000:03:00.0=gfx90a:xnack+",
            "uuid:GPU-a1=gfx942",
            NativeProbe.MARK + " device 41 42 43 31 32 33 34")
        .map(Bytes::of);
  }

  @MethodSource("words")
  @FuzzTest
  void typedWordsAndReplies(byte[] bytes) {
    String text = Bytes.toText(bytes);
    Evidence evidence =
        Evidence.of(ubuntu().with(MI300X).program("/usr/bin/lspci", List.of("-D"), 0, text).host());
    mayRefuse(() -> Choice.parse(text));
    mayRefuse(() -> evidence.withTarget(text));
    mayRefuse(() -> evidence.withOverride(text));
    Evidence.of(
        ubuntu()
            .program("/usr/bin/lspci", List.of("-D"), 0, text)
            .program("/usr/bin/vulkaninfo", List.of("--summary"), 0, text)
            .host());
    assertThat(Reply.parse(new Child.Output(1, text, text), Duration.ZERO).messages())
        .hasSizeLessThan(13);
  }

  static Stream<byte[]> archives() throws IOException {
    byte[] packed =
        CaptureWriter.pack(Sketch.windows().link("/l", "C").device("/dev/kfd", 1, 0660).capture());
    try (var tar = new GZIPInputStream(new ByteArrayInputStream(packed))) {
      return Stream.of(packed, tar.readAllBytes());
    }
  }

  /** Packed here too, since few changes to packed bytes get past gzip's checksum. */
  @MethodSource("archives")
  @FuzzTest
  void capture(byte[] bytes) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(bytes);
    }
    for (byte[] archive : List.of(bytes, packed.toByteArray())) {
      try {
        CaptureReader.open(archive).find(HostPath.ROOT, "*");
      } catch (Failure | IOException _) {
        // Refused, which is allowed.
      }
    }
  }

  static Stream<byte[]> texts() {
    return Stream.of(Bytes.of("a GLIBC_2.17\n\nGLIBC_2.38 GLIBC_2.4"));
  }

  /** The text is laid across the edge of a piece, and must match as it does when read whole. */
  @MethodSource("texts")
  @FuzzTest
  void search(byte[] bytes) throws IOException {
    String regex = "GLIBC_2\\.[0-9]{1,9}";
    String text =
        "x".repeat(Math.max(0, 128 * 1024 - 128 - bytes.length / 2))
            + new String(bytes, ISO_8859_1)
            + "y".repeat(200);
    var expected = new ArrayList<String>();
    List<String> lines = Text.split(text, '\n');
    for (int i = 0; i < lines.size(); i++) {
      for (Matcher match = Pattern.compile(regex).matcher(lines.get(i)); match.find(); ) {
        expected.add((i + 1) + ":" + match.group());
      }
    }
    assertThat(new Search("", regex).scan(text.getBytes(ISO_8859_1))).isEqualTo(expected);
    new Search("", regex, "a").scan(bytes);
  }

  private static final List<HostPath> FILES = files(healthy().host());

  private static List<HostPath> files(Host host) {
    return host.find(HostPath.ROOT, "*")
        .filter(path -> host.stat(path).is(node -> node.type() == Node.Type.FILE))
        .seen();
  }

  static Stream<byte[]> machineFiles() {
    Host host = healthy().host();
    return IntStream.range(0, Math.min(FILES.size(), 128))
        .mapToObj(i -> Bytes.of((char) i + host.text(FILES.get(i)).seen().orElse("")));
  }

  /** The first byte picks one of a machine's files, so that the reader of each is reached. */
  @MethodSource("machineFiles")
  @FuzzTest
  void machineFile(byte[] bytes) {
    if (bytes.length > 0) {
      HostPath file = FILES.get(Byte.toUnsignedInt(bytes[0]) % FILES.size());
      Host host =
          healthy().bytes(file.toString(), Arrays.copyOfRange(bytes, 1, bytes.length)).host();
      Examination.of(new Machine(host));
      Evidence.of(host);
    }
  }

  private static void mayRefuse(Supplier<Object> parser) {
    try {
      assertThat(parser.get()).isNotNull();
    } catch (Failure failure) {
      assertThat(failure.getMessage()).isNotBlank();
    }
  }
}
