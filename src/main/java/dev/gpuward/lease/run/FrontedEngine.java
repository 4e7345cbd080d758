package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.launch.CommandSupervisor;
import dev.gpuward.launch.Exit;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.lease.run.EngineControl.Phase;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.os.Mailbox;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * An engine that is started, in a lease, whenever a request waits at its gate. One thread calls
 * {@link #run}, and any other may call the rest.
 */
public final class FrontedEngine {
  private static final long FIRST_PAUSE = 2 * Durations.SECOND;
  private static final long LONGEST_PAUSE = Durations.MINUTE;
  private static final long OBSTACLE_PERIOD = 25;

  /** What the owner adds to each start. It is called on the engine's own thread. */
  public interface Launcher {
    /** Gets ready for one run. If there can be none, that is a {@link Failure} or an exit. */
    RunPlan prepare();

    /** Why it cannot ask for a lease yet. This is asked again and again until it is empty. */
    default Optional<String> obstacle(Gate.Need need) {
      return Optional.empty();
    }

    /** No run is under way, and none is being waited for. */
    default void rest() {}

    /** The end of what the last run printed, as far as callers may see it. */
    default List<String> lastLines() {
      return List.of();
    }

    /** A start has failed, for that reason. */
    default void recordFailure(String why) {}

    /** Who holds the cards and until when, if a hold is known to be in force. */
    default Optional<String> hold() {
      return Optional.empty();
    }

    /** Whether `gpuward stop` ends {@link #run} too, and not only the engine. */
    default boolean endsWhenStopped() {
      return true;
    }
  }

  private final String name;
  private final Wrapper.Tools tools;
  private final Launcher launcher;
  private final Gate gate;
  private final EngineControl control;
  private final CommandSupervisor children;
  private volatile String failure = "";
  private long pause = FIRST_PAUSE;
  private volatile long retryAt = Long.MIN_VALUE;

  /** An engine that fails to start is not started again for every poll of a web page. */
  private long pollsIgnoredUntil = Long.MIN_VALUE;

  public FrontedEngine(
      String name,
      Dialer dialer,
      Progress progress,
      Mailbox mailbox,
      CommandSupervisor children,
      Launcher launcher) {
    this.name = name;
    this.launcher = launcher;
    this.children = children;
    gate = new Gate(true, () -> mailbox.post(() -> {}));
    control = new EngineControl();
    tools = new Wrapper.Tools(dialer, progress, mailbox, children, gate, control);
  }

  public String name() {
    return name;
  }

  public Gate gate() {
    return gate;
  }

  public boolean isRunning() {
    return control.phase().isRunning();
  }

  /** Whether a start has failed, and none has succeeded since. Only its launcher may ask. */
  public boolean hasFailed() {
    return pause > FIRST_PAUSE;
  }

  /** Whether requests wait for it to be granted memory, or to have its memory back. */
  public boolean waitsForMemory() {
    return gate.demand().isPresent()
        && Set.of(Phase.WAITING, Phase.PARKED).contains(control.phase());
  }

  /** For how long it has had nothing to do. */
  public long idleTime() {
    return control.phase() == Phase.IDLE ? Self.now() - control.since() : 0;
  }

  /** Whether it is idle, or has had that long to work. */
  public boolean hasHadItsTurn(long turn) {
    return control.phase() == Phase.IDLE || Self.now() - turn >= control.readyAt();
  }

  /**
   * Stops it once it is between requests. The answer comes when it has stopped, and says whether it
   * was running. The next request starts it again, even if its last start failed a moment ago.
   */
  public CompletableFuture<Boolean> unload(String reason) {
    retryAt = Long.MIN_VALUE;
    CompletableFuture<Boolean> stopped = control.unload(reason);
    tools.mailbox().post(() -> {});
    return stopped;
  }

  /** Lets {@link #run} return, once the requests that it has now are answered. */
  public void retire() {
    control.retire();
    tools.mailbox().post(() -> {});
  }

  /** For `status` and the page. */
  public JsonObject describe() {
    Phase phase = control.phase();
    return new JsonObject()
        .put("name", name)
        .put("state", phase)
        .put("state_ms", Self.now() - control.since())
        .put("running_requests", gate.runningRequests())
        .put("waiting_requests", gate.waitingRequests())
        .put(
            "reason",
            switch (phase) {
              case FAILED -> Optional.of(failure);
              case WAITING -> Optional.of(gate.reason()).filter(why -> !why.isEmpty());
              default -> Optional.empty();
            });
  }

  /** Returns the exit code, once it is retired or stopped, or a signal has told us to go. */
  public int run() throws IOException {
    while (children.interruption().isEmpty()) {
      // This is read first, since a request may arrive just before the engine is retired.
      boolean isRetired = control.isRetired();
      Optional<Gate.Need> demand = gate.demand();
      if (demand.isEmpty()) {
        launcher.rest();
        control.enter(control.phase() == Phase.WAITING ? Phase.STOPPED : control.phase());
        if (isRetired) {
          return 0;
        }
        tools.mailbox().poll().await(Long.MAX_VALUE);
      } else if (mayStart(demand.get()) && runOnce(demand.get())) {
        gate.refuseWaiting(Gate.Need.WORK, "it was stopped");
        if (launcher.endsWhenStopped()) {
          return children.outcome().orElse(Exit.NOT_GRANTED);
        }
      }
    }
    return children.interruption().getAsInt();
  }

  /** If it may not, the requests have been refused, or a moment has passed. */
  private boolean mayStart(Gate.Need need) {
    if (Self.now() < retryAt) {
      gate.refuseWaiting(
          Gate.Need.WORK,
          "its last start failed, and it is not tried again for "
              + Durations.format(retryAt - Self.now())
              + ": "
              + failure);
      return false;
    }
    if (need.compareTo(Gate.Need.QUIET) >= 0 && Self.now() < pollsIgnoredUntil) {
      gate.refuseWaiting(
          Gate.Need.QUIET, "it failed to start a moment ago. Send a request for work to try again");
      return false;
    }
    Optional<String> obstacle = launcher.obstacle(need);
    if (obstacle.isPresent()) {
      control.enter(Phase.WAITING);
      gate.explain(obstacle.get());
      gate.refuseWaiting(Gate.Need.QUIET, obstacle.get());
      tools.mailbox().poll().await(OBSTACLE_PERIOD);
    }
    return obstacle.isEmpty();
  }

  /**
   * Runs the engine once, and returns whether a person stopped it. If it fails to start, the
   * waiting requests get an error.
   */
  private boolean runOnce(Gate.Need need) throws IOException {
    children.forgetCommand();
    control.enter(Phase.WAITING);
    try {
      RunPlan plan = launcher.prepare();
      Engine engine = plan.engine().orElseThrow();
      gate.leadTo(new Gate.Upstream(Engine.address(engine.url()), engine.http()::authorization));
      try (var run = new LeasedRun(plan, options(plan, need), tools)) {
        supervise(run, need);
        return run.failure().isEmpty() && run.client().wasStopped() && !run.wasUnloaded();
      }
    } catch (Exit | Failure e) {
      failed(String.valueOf(e.getMessage()), List.of());
      return false;
    } finally {
      launcher.rest();
      control.enter(control.phase() == Phase.FAILED ? Phase.FAILED : Phase.STOPPED);
    }
  }

  private static LeaseOptions options(RunPlan plan, Gate.Need need) {
    return switch (need) {
      case WORK -> plan.leaseOptions();
      case VISIT, TRANSFER -> plan.leaseOptions().sparingJobs();
      case QUIET, FEED -> plan.leaseOptions().withoutPreemption(Optional.of(0L));
    };
  }

  private void supervise(LeasedRun run, Gate.Need need) throws IOException {
    try {
      run.run();
    } catch (Exit exit) {
      if (exit.code() != Exit.NOT_GRANTED) {
        throw exit;
      }
      notGranted(need, String.valueOf(exit.getMessage()));
      return;
    }
    if (run.failure().isPresent()) {
      failed(run.failure().get(), launcher.lastLines());
      return;
    }
    pause = children.outcome().isPresent() ? FIRST_PAUSE : pause;
    if (children.outcome().isPresent()
        && !run.client().wasDrained()
        && !run.wasUnloaded()
        && children.interruption().isEmpty()) {
      tools
          .progress()
          .warn(
              name
                  + " exited with code "
                  + children.outcome().getAsInt()
                  + ", and starts again when it is asked for");
    }
  }

  private void notGranted(Gate.Need need, String why) {
    if (need == Gate.Need.WORK) {
      tools.progress().warn(name + " did not start: " + why);
      gate.refuseWaiting(need, why);
    } else {
      gate.refuseWaiting(
          need == Gate.Need.FEED ? Gate.Need.QUIET : need,
          launcher
              .hold()
              .orElse(
                  "another program has the card. Try again when it has finished. Only a request for work, such as a completion, takes the card back"));
    }
  }

  private void failed(String cause, List<String> lastLines) {
    launcher.recordFailure(cause);
    String why =
        cause + (lastLines.isEmpty() ? "" : ". Its last lines:\n" + String.join("\n", lastLines));
    failure = why;
    retryAt = Self.now() + pause;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
    pollsIgnoredUntil = Self.now() + LONGEST_PAUSE;
    control.enter(Phase.FAILED);
    (name + " did not start: " + why).lines().forEach(tools.progress()::warn);
    gate.refuseWaiting(Gate.Need.WORK, why);
  }
}
