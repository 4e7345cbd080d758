package dev.gpuward;

import static dev.gpuward.survey.sample.Model.RX_7900_XTX;

import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.capture.CaptureWriter;
import dev.gpuward.os.Child;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Machines for tests, and ways to put them on disk. */
public final class Machines {
  private Machines() {}

  public static FakeMachine ubuntu() {
    return FakeMachine.ubuntu();
  }

  /** A Radeon and a torch that can use it. */
  public static FakeMachine healthy() {
    return ubuntu().with(RX_7900_XTX).rocmTorch("gfx1100");
  }

  /** WSL with ROCm 7.2 and ROCDXG, all in order, and no rocminfo. */
  public static FakeMachine wsl() {
    return FakeMachine.wsl(RX_7900_XTX)
        .rocm("7.2.1", "gfx1100")
        .file("/opt/rocm/lib/librocdxg.so.1", "GLIBC_2.34")
        .loaderCache("/opt/rocm/lib/librocdxg.so.1")
        .variable("HSA_ENABLE_DXG_DETECTION", "1");
  }

  /** Windows with an Ollama that has code for gfx1030 and gfx1100. */
  public static FakeMachine windows(Model... gpus) {
    return FakeMachine.windows(gpus)
        .kernels(
            "/C/Users/sam/AppData/Local/Programs/Ollama/lib/ollama/rocm_v6_4",
            "gfx1030",
            "gfx1100");
  }

  public static Path pack(FakeMachine fake, Path file) throws IOException {
    return Files.write(file, CaptureWriter.pack(fake.capture()));
  }

  /** Unpacks it in the folder, and returns its root. Device nodes are left out. */
  public static Path unpack(FakeMachine fake, Path folder) throws IOException {
    Path archive = pack(fake, Files.createDirectories(folder).resolve("packed"));
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (TarArchiveEntry entry = tar.getNextEntry();
          !entry.isDirectory();
          entry = tar.getNextEntry()) {
        Files.write(folder.resolve(entry.getName()), tar.readAllBytes());
      }
    }
    Files.delete(archive);
    fake.capture().root.writeTo(folder.resolve("root"));
    return folder.resolve("root");
  }

  public static Path script(Path file, String body) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.setPosixFilePermissions(
        Files.writeString(file, "#!/bin/sh\n" + body + "\n"),
        PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  public static Child.Output exec(Object... command) throws Exception {
    return Child.run(
        new ProcessBuilder(Arrays.stream(command).map(String::valueOf).toList()),
        new byte[0],
        Duration.ofMinutes(2));
  }

  /** A host whose answers a test watches or changes. */
  public static Host answering(Os os, Function<Question, Answer> answers) {
    return new Host() {
      @Override
      public Os os() {
        return os;
      }

      @Override
      public Answer ask(Question question) {
        return answers.apply(question);
      }
    };
  }
}
