package dev.gpuward.host.live;

import dev.gpuward.base.Deadline;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.Source;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.UnknownReason;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the live machine with a deadline on each question.
 *
 * <p>A thread stuck in the kernel, on a wedged GPU or a dead mount, cannot be woken, and handing
 * each read to another thread is slow. So the reader runs on one worker, watched. When it sticks,
 * that question is settled as timed out and a new worker starts over on the answers so far.
 */
public final class LiveSource implements Source {
  private static final Duration FILE_DEADLINE = Duration.ofSeconds(3);
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final long POLL_MILLIS = 50;

  private final Host host;
  private final Consumer<String> progress;
  private final Duration fileDeadline;
  private final Consumer<Host> readAhead;

  /** Tells {@code progress} what it has been waiting for, once that takes over a second. */
  public LiveSource(Host host, Consumer<String> progress) {
    this(host, progress, FILE_DEADLINE);
  }

  LiveSource(Host host, Consumer<String> progress, Duration fileDeadline) {
    this(host, progress, fileDeadline, _ -> {});
  }

  private LiveSource(
      Host host, Consumer<String> progress, Duration fileDeadline, Consumer<Host> readAhead) {
    this.host = host;
    this.progress = progress;
    this.fileDeadline = fileDeadline;
    this.readAhead = readAhead;
  }

  /**
   * Has a second thread ask some slow questions at once, so that the reader finds them answered.
   */
  public LiveSource readingAhead(Consumer<Host> slowQuestions) {
    return new LiveSource(host, progress, fileDeadline, slowQuestions);
  }

  @Override
  public <T> T read(Function<Host, T> reader) {
    var transcript = new Transcript(host);
    Thread.ofPlatform().daemon().start(() -> readAhead.accept(transcript));
    // Hangs come in crowds, as under a dead mount, so the later ones get less time.
    for (Duration deadline = fileDeadline; ; deadline = scaled(fileDeadline, 0.1)) {
      var worker = new Worker(transcript);
      var task = new FutureTask<>(() -> reader.apply(worker));
      Thread.ofPlatform().daemon().name("reader").start(task);
      Optional<T> result = watch(task, worker, deadline);
      if (result.isPresent()) {
        return result.get();
      }
    }
  }

  /** The task's result; empty if it stuck. */
  private <T> Optional<T> watch(FutureTask<T> task, Worker worker, Duration deadline) {
    String announced = "";
    while (true) {
      Optional<T> result = Deadline.await(task, POLL_MILLIS);
      Pending pending = worker.pending;
      if (result.isPresent()) {
        return result;
      }
      if (pending == null) {
        continue;
      }
      Question question = pending.question();
      if (pending.outlasts(TIMEOUT) && !announced.equals(question.topic())) {
        announced = question.topic();
        progress.accept("waiting for " + announced);
      }
      if (pending.outlasts(allowance(question, deadline))) {
        worker.abandoned = true;
        worker.transcript.settle(
            question, Answer.unknown(UnknownReason.timedOut(question.topic())));
        return Optional.empty();
      }
    }
  }

  private Duration allowance(Question question, Duration deadline) {
    return switch (question.kind()) {
      // Programs have a deadline of their own; this one is for a program that cannot even start.
      case RUN, EXPORTS, KERNEL_LOG, DESCRIPTORS -> scaled(fileDeadline, 8);
      case SEARCH, SEARCH_GZIP, DIRECT_IO, FIND, DIGEST -> scaled(deadline, 3);
      default -> deadline;
    };
  }

  /** Duration's own arithmetic uses BigDecimal, whose first use takes a tenth of a doctor's run. */
  private static Duration scaled(Duration duration, double factor) {
    return Duration.ofNanos((long) (duration.toNanos() * factor));
  }

  private record Pending(Question question, long since) {
    boolean outlasts(Duration limit) {
      return System.nanoTime() - since > limit.toNanos();
    }
  }

  private static final class Worker implements Host {
    final Transcript transcript;
    volatile @Nullable Pending pending;
    volatile boolean abandoned;

    Worker(Transcript transcript) {
      this.transcript = transcript;
    }

    @Override
    public Os os() {
      return transcript.os();
    }

    @Override
    public Answer ask(Question question) {
      if (abandoned) {
        throw new CancellationException();
      }
      pending = new Pending(question, System.nanoTime());
      Answer answer = transcript.ask(question);
      pending = null;
      return answer;
    }
  }
}
