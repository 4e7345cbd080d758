package dev.gpuward.lease.probe;

import static dev.gpuward.base.Sizes.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Numbers;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.nvidia.Nvidia;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.os.Self;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * nvidia-smi, run for each query. Its stream, if wanted, only says when to ask again: a streamed
 * line may predate a release, so it proves nothing.
 */
final class SmiLink implements NvidiaProbe.Link {
  private static final long PERIOD = 200;

  private record Line(long used, long at) {}

  private final Nvidia smi;
  private final Optional<List<String>> streamCommand;
  private Optional<Process> stream = Optional.empty();
  private long streamBegan;
  private volatile Optional<Line> latest = Optional.empty();

  /** With a {@code streamer}, the path of nvidia-smi, it keeps a stream open. */
  SmiLink(Nvidia smi, PciAddress card, Optional<HostPath> streamer) {
    this.smi = smi;
    this.streamCommand =
        streamer.map(
            program ->
                List.of(
                    program.toString(),
                    "--query-gpu=memory.used",
                    "--format=csv,noheader,nounits",
                    "--id=" + card,
                    "-lms",
                    Long.toString(PERIOD)));
  }

  @Override
  public Nvidia open() {
    // A new stream gets a second, since nvidia-smi is slow to start.
    if (streamCommand.isPresent()
        && used().ifKnown().isEmpty()
        && (stream.isEmpty() || Self.now() - streamBegan > Durations.SECOND)) {
      rest();
      startStream(streamCommand.get());
    }
    return smi;
  }

  private void startStream(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      stream = Optional.of(process);
      streamBegan = Self.now();
      Thread.ofPlatform().daemon().name("smi-stream").start(() -> follow(process));
    } catch (IOException _) {
      // The query that follows fails in the same way, and says why.
    }
  }

  private void follow(Process process) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        latest = Numbers.natural(line).map(mebibytes -> new Line(mebibytes * MIB, Self.now()));
      }
    } catch (IOException _) {
      // The stream has ended, and will be started again.
    }
  }

  @Override
  public Fact<Long> used() {
    return Fact.of(
        latest.filter(line -> Self.now() - line.at() <= 3 * PERIOD).map(Line::used), "nvidia-smi");
  }

  @Override
  public boolean isCostly() {
    return true;
  }

  @Override
  public void rest() {
    stream.ifPresent(process -> process.toHandle().destroyForcibly());
    stream = Optional.empty();
  }
}
