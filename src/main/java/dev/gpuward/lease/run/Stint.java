package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.core.Report;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.engine.Attendant;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.os.Self;
import dev.gpuward.os.Signal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One run of the command, in one lease. Losing the daemon neither stops a command nor starts one.
 */
final class Stint implements Tenancy.Holder, Attendant.Listener, AutoCloseable {
  /** How long the daemon gets to notice that the command has ended. */
  private static final long NOTICE = 2 * Durations.SECOND;

  private final Plan plan;
  private final Wrapper.Tools tools;
  private final Family family;
  private final Progress progress;
  private final Tenancy tenancy;
  private Optional<Attendant> attendant = Optional.empty();
  private Optional<String> containerId = Optional.empty();
  private Optional<Thread> containerStop = Optional.empty();
  private Attendant.Step step = new Attendant.Step(Stage.ACTIVE, 0);
  private Optional<String> failure = Optional.empty();
  private long killAt = Long.MAX_VALUE;
  private boolean wasReady;
  private boolean hasAskedToResume;
  private volatile boolean isClosed;

  Stint(Plan plan, Wish wish, Wrapper.Tools tools) {
    this.plan = plan;
    this.tools = tools;
    this.family = tools.family();
    this.progress = tools.progress();
    this.tenancy = new Tenancy(wish, tools.dialer(), progress, this);
  }

  Tenancy tenancy() {
    return tenancy;
  }

  /** Why the engine never became ready, unless it was meant to stop. */
  Optional<String> failure() {
    return failure.or(
        () ->
            Optional.of("it exited with code " + family.outcome().orElse(0) + " while loading")
                .filter(
                    _ ->
                        attendant.isPresent()
                            && !wasReady
                            && !tenancy.wasDrained()
                            && family.dismissal().isEmpty()));
  }

  /** Returns once the command has ended, or has ceased to be wanted before it began. */
  void run() throws IOException {
    Optional<List<String>> environment =
        tenancy.ask() ? awaitPlace() : Optional.of(withoutDaemon());
    if (environment.isEmpty()) {
      return;
    }
    try {
      requireFreePort();
      family.started(plan.program().start(environment.get()));
    } finally {
      tenancy.started(family.running());
    }
    if (plan.front().isEmpty() && !plan.requeues()) {
      plan.program().inheritance().letGo();
    }
    tools.gate().explain("it is loading");
    attendant =
        plan.engine().map(engine -> new Attendant(engine, tools.gate(), step, this).start());
    plan.container()
        .ifPresent(container -> Thread.ofPlatform().daemon().start(() -> find(container)));
    while (family.running().isPresent()) {
      attend();
    }
    attendant.ifPresent(Attendant::close);
    vacate();
  }

  /** Else another server's health would pass for this one's, and its answers too. */
  private void requireFreePort() {
    plan.engine()
        .filter(engine -> plan.front().isPresent() && engine.http().listens())
        .ifPresent(
            engine -> {
              throw new Exit(
                  Exit.OWN_ERROR,
                  "something else already listens at "
                      + engine.url()
                      + ". Give each engine a port of its own.");
            });
  }

  private Optional<List<String>> awaitPlace() {
    while (true) {
      Optional<Grant> grant = tenancy.awaitGrant(tools.mailbox().poll());
      if (family.dismissal().isPresent()
          || (plan.front().isPresent() && tools.gate().demand().isEmpty())) {
        grant.ifPresent(_ -> tenancy.started(Optional.empty()));
        return Optional.empty();
      }
      if (grant.isPresent()) {
        return Optional.of(
            grant.get().place(plan.program().inheritance().environment(), progress::warn));
      }
      tools.gate().explain(tenancy.reason());
    }
  }

  private List<String> withoutDaemon() {
    String absence = tools.dialer().absence();
    if (plan.wish().failsClosed()) {
      throw new Exit(Exit.NOT_GRANTED, absence + ", so nothing was run. " + Dialer.HINT);
    }
    progress.warn(
        absence
            + ", so this runs without a lease"
            + (plan.wish().gpus().isEmpty() ? "" : ", and --gpu is not applied")
            + ". "
            + Dialer.HINT);
    return plan.program().inheritance().environment();
  }

  private void attend() {
    tenancy.await(tools.mailbox().poll(), killAt - Self.now());
    tenancy
        .takeDenial()
        .ifPresent(
            denial -> progress.warn(name() + " goes on without a lease: " + denial.getMessage()));
    if (Self.now() >= killAt) {
      family.running().ifPresent(Signal.KILL::sendTo);
      killAt = Long.MAX_VALUE;
    }
    if (!tenancy.isConnected() && step.stage() == Stage.YIELDING) {
      follow(new Attendant.Step(Stage.ACTIVE, 0));
    }
    boolean isWanted =
        tenancy.stage().isParked() && tools.gate().demand().equals(Optional.of(Gate.Need.WORK));
    if (isWanted != hasAskedToResume) {
      hasAskedToResume = isWanted;
      tell(isWanted ? Report.WANTED : Report.UNWANTED, step.number());
    }
    if (tenancy.stage() == Stage.RECALLED) {
      tools.gate().explain(tenancy.reason());
    }
  }

  /** While the daemon stops what is left we stay its parent, so that nothing escapes by forking. */
  private void vacate() {
    stopContainer();
    long patience = Self.now() + NOTICE;
    while (tenancy.isConnected()
        && !tenancy.isVacated()
        && (tenancy.stage().hasEnded() || Self.now() < patience)) {
      tenancy.await(tools.mailbox().poll(), NOTICE);
    }
    if (tenancy.wasGranted() && !tenancy.isVacated()) {
      family.stopStragglers(plan.wish().terms().grace());
    }
  }

  @Override
  public void describe(JsonObject request) {
    request
        .put("bystanders", family.bystanders())
        .put("running", family.running())
        .put("container", containerId);
  }

  @Override
  public void follow(Attendant.Step next) {
    if (next.stage() == Stage.WAITING) {
      return;
    }
    if (next.stage() == Stage.PARKED
        && tools.gate().demand().isPresent()
        && step.stage() == Stage.RECALLED) {
      tools.gate().turnAway(true, tenancy.reason());
    }
    step = next;
    hasAskedToResume &= next.stage() == Stage.RECALLED;
    attendant.ifPresent(present -> present.follow(next));
    if (next.stage() == Stage.DRAINING) {
      stopContainer();
    }
  }

  @Override
  public void report(Report report, long number) {
    tools
        .mailbox()
        .post(
            () -> {
              wasReady |= report != Report.LOADING;
              tell(report, number);
            });
  }

  private void tell(Report report, long number) {
    tenancy.send(Connection.request("report").put("report", report).put("step", number));
  }

  @Override
  public void warn(String words) {
    tools.mailbox().post(() -> progress.warn(name() + ": " + words));
  }

  @Override
  public void abandon(String why) {
    tools
        .mailbox()
        .post(
            () -> {
              if (attendant.isPresent() && family.outcome().isEmpty()) {
                failure = Optional.of(why);
                family.running().ifPresent(Signal.TERM::sendTo);
                killAt = Self.now() + plan.wish().terms().grace();
              }
            });
  }

  private void find(Container container) {
    for (long end = Self.now() + Engine.USUAL_LOAD_TIME; Self.now() < end; Durations.pause(500)) {
      if (isClosed) {
        return;
      }
      Optional<Container.Found> found = container.find();
      if (found.isPresent()) {
        tools.mailbox().post(() -> containerFound(found.get()));
        return;
      }
    }
    warn("there is no running container " + container.name());
  }

  private void containerFound(Container.Found found) {
    containerId = Optional.of(found.id());
    tenancy.send(Connection.request("container").put("container", found.id()));
    if (found.comesBack()) {
      progress.warn(
          name()
              + ": its container's restart policy is \"always\", so it can come back without a lease");
    }
  }

  private void stopContainer() {
    if (containerStop.isEmpty()) {
      containerStop =
          plan.container()
              .map(
                  container ->
                      Thread.ofPlatform().start(() -> container.stop(plan.wish().terms().grace())));
    }
  }

  private String name() {
    return plan.wish().terms().name();
  }

  @Override
  public void close() {
    isClosed = true;
    tenancy.close();
    try {
      if (containerStop.isPresent()) {
        containerStop.get().join();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
