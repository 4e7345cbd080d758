package dev.gpuward.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.lease.Web;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Programs that a test starts, waits on and ends. */
final class Background implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final Path folder;
  private final List<Process> started = new ArrayList<>();

  Background(Path folder) {
    this.folder = folder;
  }

  /** HOST:PORT on loopback, with a port that is free. */
  static String address() {
    return "127.0.0.1:" + Web.freePort();
  }

  void start(Object... command) throws IOException {
    var program = new ProcessBuilder(Stream.of(command).map(String::valueOf).toList());
    program.environment().put("XDG_STATE_HOME", folder.resolve("state").toString());
    program.environment().put("XDG_CONFIG_HOME", folder.resolve("config").toString());
    started.add(
        program
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start());
  }

  /** Asks until the answer has that text, and returns the answer. */
  String await(Callable<String> question, String text) throws Exception {
    long end = System.nanoTime() + TIMEOUT.toNanos();
    String answer = question.call();
    while (!answer.contains(text)
        && System.nanoTime() < end
        && started.stream().allMatch(Process::isAlive)) {
      Thread.sleep(200);
      answer = question.call();
    }
    assertThat(answer).as(Files.readString(folder.resolve("log"))).contains(text);
    return answer;
  }

  @Override
  public void close() {
    for (Process process : started) {
      List<ProcessHandle> family = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      family.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
