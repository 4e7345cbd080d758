package dev.gpuward.lease.engine;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.WatchThread;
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
  private static final long LOADING_PERIOD = 25;
  private static final long DRAIN_PERIOD = 100;
  private static final long BUSY_PERIOD = 250;
  private static final long GATE_PERIOD = 100;

  /** While a front's engine has work, another may be waiting for the end of that. */
  private static final long BUSY_GATE_PERIOD = 20;

  private static final long PERIOD = Durations.SECOND;

  /**
   * A stage of the lease, and the number with which to answer it.
   *
   * @param holdsModel whether the driver shows more memory under the engine than it has without a
   *     model
   * @param endsInPark whether a drain is to park the engine, and not to stop it
   */
  public record Step(Stage stage, long number, boolean holdsModel, boolean endsInPark) {
    public Step(Stage stage, long number, boolean holdsModel) {
      this(stage, number, holdsModel, false);
    }

    public Step(Stage stage, long number) {
      this(stage, number, false);
    }
  }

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
  private volatile Optional<Thread> thread = Optional.empty();
  private final Set<String> warned = new HashSet<>();
  private final long began = Self.now();
  private volatile boolean isStopped;
  private Step step;
  private long nextCallAt = Long.MIN_VALUE;
  private long unlistedSince = Long.MAX_VALUE;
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
    thread =
        Optional.of(
            WatchThread.start(
                "engine-monitor",
                this::monitor,
                why -> warnOnce("its watch failed, and begins again: " + why)));
    return this;
  }

  public void follow(Step next) {
    steps.add(next);
  }

  private void monitor() throws InterruptedException {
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
  }

  /** Returns how long to rest afterwards. */
  private long act() {
    if (step.stage() != Stage.ACTIVE) {
      boolean canAnswer =
          step.stage().isParked()
              || (step.stage() == Stage.YIELDING
                  && outcome.isEmpty()
                  && activity != EngineReport.LOADING);
      open(canAnswer ? Gate.Opening.NO_WORK : Gate.Opening.CLOSED);
    }
    if (outcome.isPresent()) {
      return PERIOD;
    }
    try {
      return switch (step.stage()) {
        case ACTIVE -> activity == EngineReport.LOADING ? awaitReadiness() : watch();
        case YIELDING -> activity == EngineReport.LOADING ? awaitReadiness() : seekBoundary();
        case UNLOADING -> once("unload", adapter::unload);
        case PARKING -> once("park", this::park);
        case RESUMING -> resume();
        case PARKED, RECALLED -> watchSleep();
        default -> PERIOD;
      };
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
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
      return gate.isFronted() ? BUSY_GATE_PERIOD : DRAIN_PERIOD;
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
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      lastTrouble = describe(e);
      return false;
    }
  }

  private long watch() throws IOException {
    open(Gate.Opening.OPEN);
    if (gate.takeUsed()) {
      setActivity(EngineReport.BUSY);
      nextCallAt = Self.now();
      return BUSY_GATE_PERIOD;
    }
    if (Self.now() >= nextCallAt) {
      askForActivity();
      // An idle engine hands over at once, so the end of its work has to be noticed soon.
      nextCallAt = Self.now() + (activity == EngineReport.BUSY ? BUSY_PERIOD : PERIOD);
    }
    return gate.isFronted() ? GATE_PERIOD : nextCallAt - Self.now();
  }

  private void askForActivity() throws IOException {
    EngineReport load = isLoadingUnlisted() ? EngineReport.BUSY : adapter.routineLoad();
    // Even if the engine cannot say whether it is busy, its front has seen every request.
    setActivity(load == EngineReport.SILENT && gate.isFronted() ? EngineReport.IDLE : load);
    if (adapter.isLoaded().equals(Optional.of(false))) {
      listener.report(EngineReport.UNLOADED, step.number());
    }
  }

  /** Measured memory overrules an empty list of models, for as long as a load may take. */
  private boolean isLoadingUnlisted() throws IOException {
    boolean isUnlisted =
        adapter.listsModelsLate()
            && step.holdsModel()
            && adapter.isLoaded().equals(Optional.of(false));
    unlistedSince = isUnlisted ? Math.min(unlistedSince, Self.now()) : Long.MAX_VALUE;
    return isUnlisted && Self.now() - unlistedSince < engine.loadTime();
  }

  private long seekBoundary() throws IOException {
    // A front has seen the request for which a model loads, so only an engine without one needs the
    // memory as evidence.
    boolean isLoading = !gate.isFronted() && isLoadingUnlisted();
    EngineReport load = isLoading ? EngineReport.BUSY : adapter.load();
    boolean isAtBoundary = !isLoading && gate.isEmpty(step.endsInPark()) && adapter.isAtBoundary();
    // The activity is reported only after every call has been answered. Otherwise an engine for
    // which one call always fails would never count as unresponsive for long.
    setActivity(load);
    // A transfer may have been let in while the engine was being asked.
    if (!isAtBoundary || !closeGateIfEmpty()) {
      return DRAIN_PERIOD;
    }
    if (load == EngineReport.SILENT && !gate.isFronted() && !adapter.waitsForRequests()) {
      warnOnce("it cannot say whether it is busy, so a request may be cut. --front prevents that");
    }
    finish(EngineReport.DONE);
    return PERIOD;
  }

  private void park() throws IOException {
    if (adapter.crashesIfParkedBusy() && !gate.isFronted() && adapter.load() != EngineReport.IDLE) {
      throw new IOException(
          "it cannot show that it is idle, and a park under load would crash it. --front prevents that");
    }
    adapter.park();
  }

  private interface Call {
    void make() throws IOException;
  }

  private long once(String what, Call call) {
    try {
      call.make();
      finish(EngineReport.DONE);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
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
          while (!isReady()
              && !isStopped
              && steps.stream()
                  .allMatch(
                      next -> next.stage() == step.stage() && next.number() == step.number())) {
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

  private synchronized boolean closeGateIfEmpty() {
    return !isStopped && gate.closeIfEmpty(step.endsInPark());
  }

  private void warnOnce(String words) {
    if (!isStopped && warned.add(words)) {
      listener.warn(words);
    }
  }

  /** Never quotes a reply, which may repeat the key. */
  private static String describe(Throwable e) {
    if (e instanceof SocketTimeoutException) {
      return "it does not answer in time";
    }
    if (e instanceof ConnectException) {
      return "nothing listens there";
    }
    if (e instanceof IOException) {
      return String.valueOf(e.getMessage());
    }
    return e instanceof Failure ? "its answer makes no sense" : WatchThread.describe(e);
  }

  @Override
  public synchronized void close() {
    isStopped = true;
    gate.set(Gate.Opening.CLOSED);
    thread.ifPresent(Thread::interrupt);
  }
}
