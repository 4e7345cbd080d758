package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonObject;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.engine.Attendant;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One run of the command, in one lease. Losing the daemon neither stops a command nor starts one.
 */
final class Stint implements Tenancy.Holder, AutoCloseable {
  /** How long the daemon gets to notice that the command has ended. */
  private static final long NOTICE = 2 * Durations.SECOND;

  private final Plan plan;
  private final Wrapper.Tools tools;
  private final Family family;
  private final Progress progress;
  private final Tenancy tenancy;
  private final Optional<EngineSupervisor> engine;
  private final ContainerWatch container;

  Stint(Plan plan, Wish wish, Wrapper.Tools tools) {
    this.plan = plan;
    this.tools = tools;
    this.family = tools.family();
    this.progress = tools.progress();
    this.tenancy = new Tenancy(wish, tools.dialer(), progress, this);
    this.engine =
        plan.engine().map(found -> new EngineSupervisor(found, wish.terms(), tools, tenancy));
    this.container = new ContainerWatch(plan.container(), wish.terms(), tools);
  }

  Tenancy tenancy() {
    return tenancy;
  }

  /** Why the engine never became ready, unless it was meant to stop. */
  Optional<String> failure() {
    return engine.flatMap(EngineSupervisor::failure);
  }

  /** Returns once the command has ended, or has ceased to be wanted before it began. */
  void run() throws IOException {
    Optional<List<String>> environment =
        tenancy.ask() ? awaitPlace() : Optional.of(withoutDaemon());
    if (environment.isEmpty()) {
      return;
    }
    try {
      if (plan.front().isPresent()) {
        engine.ifPresent(EngineSupervisor::requireFreePort);
      }
      family.started(plan.program().start(environment.get()));
    } finally {
      tenancy.started(family.running());
    }
    if (plan.front().isEmpty() && !plan.requeues()) {
      plan.program().inheritance().letGo();
    }
    engine.ifPresent(EngineSupervisor::start);
    container.start(tenancy);
    while (family.running().isPresent()) {
      attend();
    }
    engine.ifPresent(EngineSupervisor::stop);
    vacate();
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
    tenancy.await(
        tools.mailbox().poll(),
        engine.map(EngineSupervisor::millisUntilDue).orElse(Long.MAX_VALUE));
    tenancy
        .takeDenial()
        .ifPresent(
            denial ->
                progress.warn(
                    plan.wish().terms().name()
                        + " goes on without a lease: "
                        + denial.getMessage()));
    engine.ifPresent(EngineSupervisor::update);
  }

  /** While the daemon stops what is left we stay its parent, so that nothing escapes by forking. */
  private void vacate() {
    container.stop();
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
        .put("container", container.id());
  }

  @Override
  public void follow(Attendant.Step next) {
    if (next.stage() != Stage.WAITING) {
      engine.ifPresent(supervisor -> supervisor.follow(next));
    }
    if (next.stage() == Stage.DRAINING) {
      container.stop();
    }
  }

  @Override
  public void close() {
    tenancy.close();
    container.close();
  }
}
