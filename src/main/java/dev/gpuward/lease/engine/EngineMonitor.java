package dev.gpuward.lease.engine;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Carries out the steps of one engine's lease, on a thread of its own, since an engine may hang.
 */
public final class EngineMonitor implements AutoCloseable {
  private static final long LOADING_PERIOD = 50;
  private static final long DRAIN_PERIOD = 100;
  private static final long PERIOD = Durations.SECOND;

  /** A stage of the lease, and the number with which to answer it. */
  public record Step(Stage stage, long number) {}

  /** Receives what the monitor finds. It is called on the monitor's thread. */
  public interface Listener {
    void report(EngineReport report, long step);

    void warn(String words);

    /** The engine will never be ready. */
    void abandon(String why);
  }

  private final Engine engine;
  private final EngineAdapter adapter;
  private final Gate gate;
  private final Listener listener;
  private final BlockingQueue<Step> steps = new LinkedBlockingQueue<>();
  private final Thread thread =
      Thread.ofPlatform().daemon().name("engine-monitor").unstarted(this::monitor);
  private final Set<String> warned = new HashSet<>();
  private final long began = Self.now();
  private volatile boolean isStopped;
  private Step step;
  private EngineReport activity = EngineReport.LOADING;
  private String lastTrouble = "it does not say that it is ready";

  /** How this stage's one call went. It is reported again after a restart, and never made again. */
  private Optional<EngineReport> outcome = Optional.empty();

  public EngineMonitor(Engine engine, Gate gate, Step first, Listener listener) {
    this.engine = engine;
    this.adapter = engine.adapter();
    this.gate = gate;
    this.step = first;
    this.listener = listener;
  }

  public EngineMonitor start() {
    thread.start();
    return this;
  }

  public void follow(Step next) {
    steps.add(next);
  }

  private void monitor() {
    try {
      while (!isStopped) {
        Step next = steps.poll(act(), TimeUnit.MILLISECONDS);
        for (; next != null; next = steps.poll()) {
          outcome =
              next.stage() == step.stage() && next.stage() != Stage.YIELDING
                  ? outcome
                  : Optional.empty();
          step = next;
          // A new daemon has to be told again.
          listener.report(step.stage().isParked() ? EngineReport.IDLE : activity, step.number());
          outcome.ifPresent(report -> listener.report(report, step.number()));
        }
      }
    } catch (InterruptedException _) {
      // The monitor has been closed.
    }
  }

  /** Returns how long to rest afterwards. */
  private long act() {
    if (step.stage() != Stage.ACTIVE) {
      open(step.stage().isParked() ? Gate.Opening.QUIET_ONLY : Gate.Opening.CLOSED);
    }
    if (outcome.isPresent()) {
      return PERIOD;
    }
    try {
      return switch (step.stage()) {
        case ACTIVE -> activity == EngineReport.LOADING ? awaitReadiness() : watch();
        case YIELDING -> activity == EngineReport.LOADING ? awaitReadiness() : seekBoundary();
        case UNLOADING -> once("unload", adapter::unload);
        case PARKING -> once("park", adapter::park);
        case RESUMING -> resume();
        case PARKED, RECALLED -> watchSleep();
        default -> PERIOD;
      };
    } catch (IOException | Failure e) {
      if (!step.stage().isParked()) {
        warnOnce("it counts as busy, since " + describe(e));
        setActivity(EngineReport.UNRESPONSIVE);
      }
      if (e instanceof ConnectException) {
        listener.report(EngineReport.UNLOADED, step.number());
      }
      return step.stage() == Stage.YIELDING ? DRAIN_PERIOD : PERIOD;
    }
  }

  private long awaitReadiness() {
    if (isReady()) {
      // The requests that waited are let in first, so that no drain can come before them.
      if (step.stage() == Stage.ACTIVE) {
        open(Gate.Opening.OPEN);
      }
      setActivity(EngineReport.BUSY);
      return DRAIN_PERIOD;
    }
    if (Self.now() - began > engine.loadTime()) {
      isStopped = true;
      listener.abandon(
          "it was not ready at "
              + engine.url()
              + " after "
              + Durations.format(engine.loadTime())
              + ": "
              + lastTrouble);
    }
    return LOADING_PERIOD;
  }

  private boolean isReady() {
    try {
      lastTrouble = "it does not say that it is ready";
      return adapter.isReady();
    } catch (IOException | Failure e) {
      lastTrouble = describe(e);
      return false;
    }
  }

  private long watch() throws IOException {
    open(Gate.Opening.OPEN);
    boolean wasUsed = gate.takeUsed();
    EngineReport load = adapter.routineLoad();
    // Even if the engine cannot say whether it is busy, its front has seen every request.
    setActivity(
        wasUsed
            ? EngineReport.BUSY
            : load == EngineReport.SILENT && gate.isFronted() ? EngineReport.IDLE : load);
    if (adapter.isLoaded().equals(Optional.of(false))) {
      listener.report(EngineReport.UNLOADED, step.number());
    }
    return PERIOD;
  }

  private long seekBoundary() throws IOException {
    EngineReport load = adapter.load();
    boolean isAtBoundary = gate.isEmpty() && adapter.isAtBoundary();
    // The activity is reported only after every call has been answered. Otherwise an engine for
    // which one call always fails would never count as unresponsive for long.
    setActivity(load);
    if (!isAtBoundary) {
      return DRAIN_PERIOD;
    }
    if (load == EngineReport.SILENT && !gate.isFronted() && !adapter.waitsForRequests()) {
      warnOnce("it cannot say whether it is busy, so a request may be cut. --front prevents that");
    }
    finish(EngineReport.DONE);
    return PERIOD;
  }

  private interface Call {
    void make() throws IOException;
  }

  private long once(String what, Call call) {
    try {
      call.make();
      finish(EngineReport.DONE);
    } catch (IOException | Failure e) {
      listener.warn("it did not " + what + ": " + describe(e));
      finish(EngineReport.FAILED);
    }
    return PERIOD;
  }

  /** The daemon limits how long this may take. */
  private long resume() {
    return once(
        "resume",
        () -> {
          adapter.resume();
          while (!isReady() && !isStopped && steps.stream().allMatch(step::equals)) {
            Durations.pause(LOADING_PERIOD);
          }
          activity = EngineReport.LOADING;
        });
  }

  private long watchSleep() throws IOException {
    Optional<Boolean> isLoaded = adapter.isLoaded();
    if (isLoaded.isPresent() ? isLoaded.get() : adapter.routineLoad() == EngineReport.BUSY) {
      activity = EngineReport.BUSY;
      listener.report(activity, step.number());
    }
    return PERIOD;
  }

  private void finish(EngineReport report) {
    outcome = Optional.of(report);
    listener.report(report, step.number());
  }

  private void setActivity(EngineReport next) {
    if (next != activity) {
      activity = next;
      listener.report(next, step.number());
    }
  }

  private synchronized void open(Gate.Opening opening) {
    if (!isStopped) {
      gate.set(opening);
    }
  }

  private void warnOnce(String words) {
    if (!isStopped && warned.add(words)) {
      listener.warn(words);
    }
  }

  /** Never quotes a reply, which may repeat the key. */
  private static String describe(Exception e) {
    if (e instanceof SocketTimeoutException) {
      return "it does not answer in time";
    }
    if (e instanceof ConnectException) {
      return "nothing listens there";
    }
    return e instanceof Failure ? "its answer makes no sense" : String.valueOf(e.getMessage());
  }

  @Override
  public synchronized void close() {
    isStopped = true;
    gate.set(Gate.Opening.CLOSED);
    thread.interrupt();
  }
}
