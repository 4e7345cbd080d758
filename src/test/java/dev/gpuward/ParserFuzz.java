package dev.gpuward;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.MI300X;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.binary.Binary;
import dev.gpuward.binary.Bundle;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.binary.PeFile;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.gpu.view.GpusJson;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Search;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.capture.CaptureReader;
import dev.gpuward.host.capture.CaptureWriter;
import dev.gpuward.knowledge.Gfx;
import dev.gpuward.machine.Machine;
import dev.gpuward.os.Child;
import dev.gpuward.os.NativeProbe;
import dev.gpuward.runtime.BuildSelection;
import dev.gpuward.runtime.Choice;
import dev.gpuward.runtime.DeviceReply;
import dev.gpuward.runtime.GpuEvidence;
import dev.gpuward.runtime.Inspection;
import dev.gpuward.runtime.view.RuntimeJson;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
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
    inspect(FakeMachine.windows().bytes(FILE.toString(), file).host());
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
                .selection(
                    BuildSelection.of(
                        host, List.of(FILE.parent()), GpuEvidence.of(host), Choice.AUTO))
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
    GpuEvidence evidence =
        GpuEvidence.of(
            ubuntu().with(MI300X).program("/usr/bin/lspci", List.of("-D"), 0, text).host());
    mayRefuse(() -> Choice.parse(text));
    mayRefuse(() -> evidence.withTarget(text));
    mayRefuse(() -> evidence.withOverride(text, Fact::absent));
    GpuEvidence.of(
        ubuntu()
            .program("/usr/bin/lspci", List.of("-D"), 0, text)
            .program("/usr/bin/vulkaninfo", List.of("--summary"), 0, text)
            .host());
    assertThat(DeviceReply.parse(new Child.Output(1, text, text), Duration.ZERO).messages())
        .hasSizeLessThan(13);
  }

  static Stream<byte[]> archives() throws IOException {
    byte[] packed =
        CaptureWriter.pack(
            FakeMachine.windows().link("/l", "C").device("/dev/kfd", 1, 0660).capture());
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
        .mapToObj(i -> Bytes.of((char) i + host.text(FILES.get(i)).ifKnown().orElse("")));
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
      GpuEvidence.of(host);
    }
  }

  private static void mayRefuse(Supplier<Object> parser) {
    try {
      assertThat(parser.get()).isNotNull();
    } catch (Failure failure) {
      assertThat(failure.getMessage()).isNotBlank();
    }
  }

  static Stream<byte[]> answers() {
    return Stream.of(
            "Environment=\"HIP_VISIBLE_DEVICES=0\" \\\nUser=a",
            "simd_count 1\nlocation_id 768",
            "{\"ICD\": {\"library_path\": \"a\"}}",
            "1 0 8:1 / / rw - ext4 /dev/a rw",
            "drm-driver: amdgpu\ndrm-pdev: 0000:03:00.0",
            "Agent 1\nDevice Type: GPU",
            "a:x:1:1::/a:/bin/sh",
            "__version__ = '2'\nhip = '7'")
        .map(text -> text.getBytes(UTF_8));
  }

  /** The first byte picks one question of a whole machine, and the rest is its answer. */
  @MethodSource("answers")
  @FuzzTest
  void anyAnswerOfAHost(byte[] input) {
    List<Transcript.Exchange> known = Sample.KNOWN;
    Transcript.Exchange chosen =
        known.get(input.length == 0 ? 0 : Byte.toUnsignedInt(input[0]) % known.size());
    String text = Bytes.toText(Arrays.copyOfRange(input, Math.min(1, input.length), input.length));
    var host = new Transcript(Sample.MACHINE);
    host.settle(
        chosen.question(),
        Answer.ofAll(
            switch (chosen.question().kind()) {
              case RUN -> List.of("0", text, "");
              case SEARCH, KERNEL_LOG ->
                  Text.split(text, '\n').stream().map(line -> "1:" + line).toList();
              default -> List.of(text);
            }));
    try {
      Sample.readAll(host);
    } catch (Failure _) {
      // A clear error is allowed.
    }
  }

  private static final class Sample {
    static final Host MACHINE =
        new Transcript(
            Samples.named("server")
                .rocmTorch("gfx942")
                .ollama("gfx942")
                .rocminfo("gfx942")
                .variable("HIP_VISIBLE_DEVICES", "0")
                .file("/usr/share/vulkan/icd.d/a.json", "{}")
                .log("amdgpu: up")
                .host());
    static final List<Transcript.Exchange> KNOWN = known();

    static void readAll(Host host) {
      var machine = new Machine(host);
      Doctor.diagnose(machine, Inquiry.EVERYTHING);
      Examination.of(machine);
      GpusJson.of(host, machine.gpus());
      StorageReadiness.of(host, List.of());
    }

    private static List<Transcript.Exchange> known() {
      var asked = new Transcript(MACHINE);
      readAll(asked);
      return asked.exchanges().stream()
          .filter(
              exchange ->
                  !exchange.answer().values().isEmpty()
                      && Set.of("read", "search", "run", "variable", "kernel_log")
                          .contains(exchange.question().kind().toString()))
          .toList();
    }
  }
}
