package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.launch.Exit;
import dev.gpuward.lease.core.EngineReport;
import dev.gpuward.lease.core.LeaseTerms;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.EngineMonitor;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.os.Self;
import dev.gpuward.os.Signal;
import java.util.Map;
import java.util.Optional;

/**
 * Stands between an engine's {@link EngineMonitor}, its front and its lease. Whatever the other
 * thread reports is handed to the wrapper's own thread, so no field here is shared.
 */
final class EngineSupervisor implements EngineMonitor.Listener {
  /** The number of a step that the daemon has not ordered, and so does not take for its own. */
  private static final long OWN_STEP = -1;

  private final Engine engine;
  private final LeaseTerms terms;
  private final Wrapper.Tools tools;
  private final LeaseClient lease;
  private Optional<EngineMonitor> monitor = Optional.empty();
  private EngineMonitor.Step step = new EngineMonitor.Step(Stage.ACTIVE, 0);
  private Optional<String> failure = Optional.empty();
  private long killAt = Long.MAX_VALUE;
  private EngineReport activity = EngineReport.LOADING;
  private long activitySince;
  private boolean isUnloading;
  private boolean isStopping;
  private boolean wasReady;
  private boolean hasAskedToResume;

  EngineSupervisor(Engine engine, LeaseTerms terms, Wrapper.Tools tools, LeaseClient lease) {
    this.engine = engine;
    this.terms = terms;
    this.tools = tools;
    this.lease = lease;
  }

  /** If another server had the port, its health and its answers would pass for this engine's. */
  void requireFreePort() {
    if (engine.http().listens()) {
      throw new Exit(
          Exit.OWN_ERROR,
          "something else already listens at "
              + engine.url()
              + ". Give each engine a port of its own.");
    }
  }

  /** Starts to watch the engine, unless that has begun. Its hooks get the command's variables. */
  void start(Map<String, String> variables) {
    if (monitor.isEmpty()) {
      tools.gate().explain("it is loading");
      tools.control().enter(EngineControl.Phase.LOADING);
      monitor =
          Optional.of(
              new EngineMonitor(engine.withVariables(variables), tools.gate(), step, this).start());
    }
  }

  void stop() {
    monitor.ifPresent(EngineMonitor::close);
  }

  /** Why the engine never became ready. It is empty if the engine was meant to stop. */
  Optional<String> failure() {
    boolean diedWhileLoading =
        monitor.isPresent()
            && !wasReady
            && !isUnloading
            && !lease.wasDrained()
            && tools.children().interruption().isEmpty();
    return failure.isEmpty() && diedWhileLoading
        ? Optional.of(
            "it exited with code " + tools.children().outcome().orElse(0) + " while loading")
        : failure;
  }

  boolean isUnloading() {
    return isUnloading;
  }

  /** How long the wrapper may wait before it must call {@link #update}. */
  long millisUntilDue() {
    return Math.min(killAt, isUnloading ? Long.MAX_VALUE : expiresAt()) - Self.now();
  }

  /** Acts on what has changed at the front, at the daemon and on the clock. */
  void update() {
    if (Self.now() >= killAt) {
      tools.children().running().ifPresent(Signal.KILL::sendTo);
      killAt = Long.MAX_VALUE;
    }
    if (!lease.isConnected() && step.stage() == Stage.YIELDING && step.number() != OWN_STEP) {
      follow(new EngineMonitor.Step(Stage.ACTIVE, 0));
    }
    unloadIfDue();
    tools.control().enter(phase());
    boolean isWanted =
        lease.stage().isParked() && tools.gate().demand().equals(Optional.of(Gate.Need.WORK));
    if (isWanted != hasAskedToResume) {
      hasAskedToResume = isWanted;
      send(isWanted ? EngineReport.WANTED : EngineReport.UNWANTED, step.number());
    }
    if (lease.stage() == Stage.RECALLED) {
      tools.gate().explain(lease.reason());
    }
  }

  private EngineControl.Phase phase() {
    if (isUnloading || step.stage().isLeaving() || step.stage().hasEnded()) {
      return EngineControl.Phase.DRAINING;
    }
    if (step.stage().isParked()) {
      return EngineControl.Phase.PARKED;
    }
    if (activity == EngineReport.LOADING || step.stage() == Stage.RESUMING) {
      return EngineControl.Phase.LOADING;
    }
    return activity == EngineReport.IDLE ? EngineControl.Phase.IDLE : EngineControl.Phase.BUSY;
  }

  /** When its ttl runs out, unless it gets work before then. */
  private long expiresAt() {
    return engine
        .ttl()
        .filter(_ -> activity == EngineReport.IDLE && tools.gate().demand().isEmpty())
        .map(ttl -> activitySince + ttl)
        .orElse(Long.MAX_VALUE);
  }

  private Optional<String> reasonToUnload() {
    if (Self.now() >= expiresAt()) {
      return Optional.of("it has been idle for " + Durations.format(engine.ttl().orElseThrow()));
    }
    if (tools.control().isRetired() && tools.gate().demand().isEmpty()) {
      return Optional.of("its entry has changed, or serve is stopping");
    }
    return tools.control().unloadReason();
  }

  /**
   * Unloading waits here for the end of the running requests, since the daemon would cut them after
   * a time, or may not be there.
   */
  private void unloadIfDue() {
    Optional<String> reason = isUnloading ? Optional.empty() : reasonToUnload();
    if (reason.isPresent()) {
      isUnloading = true;
      tools.progress().note(terms.name() + " is unloading: " + reason.get());
      tools.gate().explain("it is unloading");
    }
    if (!isUnloading || isStopping) {
      return;
    }
    if (!wasReady || (activity == EngineReport.UNRESPONSIVE && tools.gate().isEmpty())) {
      if (!wasReady) {
        // The requests that wait for it would only start it again.
        tools.gate().refuseWaiting(Gate.Need.WORK, "it was unloaded before it was ready");
      }
      isStopping = true;
      terminate(terms.drainSignal());
    } else if (step.stage().isParked() && tools.gate().isEmpty()) {
      stopBetweenRequests();
    } else if (step.stage() == Stage.ACTIVE) {
      follow(new EngineMonitor.Step(Stage.YIELDING, OWN_STEP));
    }
  }

  private void stopBetweenRequests() {
    if (!isStopping && !lease.askToStop()) {
      terminate(terms.drainSignal());
    }
    isStopping = true;
  }

  private void terminate(Signal signal) {
    tools.children().running().ifPresent(signal::sendTo);
    killAt = Self.now() + terms.grace();
  }

  void follow(EngineMonitor.Step next) {
    if (isUnloading && next.stage() == Stage.ACTIVE) {
      // The gate must not open again. If the daemon was to stop it, a new daemon has not heard
      // that.
      isStopping &= killAt != Long.MAX_VALUE;
      follow(new EngineMonitor.Step(Stage.YIELDING, OWN_STEP));
      return;
    }
    if (next.stage() == Stage.PARKED
        && tools.gate().demand().isPresent()
        && step.stage() == Stage.RECALLED) {
      tools.gate().refuseWaiting(Gate.Need.WORK, lease.reason());
    }
    step = next;
    hasAskedToResume &= next.stage() == Stage.RECALLED;
    monitor.ifPresent(present -> present.follow(next));
  }

  @Override
  public void report(EngineReport report, long number) {
    tools
        .mailbox()
        .post(
            () -> {
              wasReady |= report != EngineReport.LOADING;
              note(report);
              if (number == OWN_STEP && report == EngineReport.DONE) {
                stopBetweenRequests();
              } else {
                send(report, number);
              }
            });
  }

  private void note(EngineReport report) {
    boolean isActivity = report.compareTo(EngineReport.UNRESPONSIVE) <= 0;
    if (isActivity && report != activity) {
      activity = report;
      activitySince = Self.now();
    }
  }

  private void send(EngineReport report, long number) {
    lease.send(Connection.request("report").put("report", report).put("step", number));
  }

  @Override
  public void warn(String words) {
    tools.mailbox().post(() -> tools.progress().warn(terms.name() + ": " + words));
  }

  @Override
  public void abandon(String why) {
    tools
        .mailbox()
        .post(
            () -> {
              if (tools.children().outcome().isEmpty()) {
                failure = Optional.of(why);
                terminate(Signal.TERM);
              }
            });
  }
}
