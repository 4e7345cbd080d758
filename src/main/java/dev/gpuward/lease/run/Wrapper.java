package dev.gpuward.lease.run;

import dev.gpuward.host.Host;
import dev.gpuward.lease.engine.Engine;
import dev.gpuward.lease.engine.EngineKinds;
import dev.gpuward.lease.front.Front;
import dev.gpuward.lease.front.Gate;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.os.Mailbox;
import java.io.IOException;
import java.util.Optional;

/** Runs a command in a lease: once, again after each drain, or whenever its front is asked for. */
public final class Wrapper {
  /** What lasts from one stint to the next. */
  record Tools(Dialer dialer, Progress progress, Mailbox mailbox, Family family, Gate gate) {}

  private final Plan plan;
  private final Tools tools;
  private final Family family;

  public Wrapper(Plan plan, Dialer dialer, Host proc, Progress progress) throws IOException {
    var mailbox = new Mailbox();
    this.plan = plan;
    this.family = new Family(proc, plan.program().inheritance(), mailbox);
    this.tools =
        new Tools(
            dialer,
            progress,
            mailbox,
            family,
            new Gate(plan.front().isPresent(), () -> mailbox.post(() -> {})));
  }

  /** Returns the exit code. */
  public int run() throws IOException {
    String name = plan.wish().terms().name();
    plan.engine()
        .ifPresent(
            engine ->
                tools
                    .progress()
                    .note(
                        name
                            + " is "
                            + engine.kind()
                            + " at "
                            + engine.url()
                            + ", and is drained between requests (--engine overrides this)"));
    int code = plan.front().isPresent() ? serve(plan.front().get(), name) : runInTurn(name);
    family.dieIfInterrupted();
    return code;
  }

  private int runInTurn(String name) throws IOException {
    for (Wish wish = plan.wish(); ; wish = plan.wish().meek(Optional.empty())) {
      try (var stint = new Stint(plan, wish, tools)) {
        stint.run();
        stint.failure().ifPresent(why -> tools.progress().warn(name + " did not start: " + why));
        Tenancy lease = stint.tenancy();
        if (!plan.requeues()
            || !lease.wasDrained()
            || lease.wasStopped()
            || family.dismissal().isPresent()) {
          return family.outcome().orElseGet(() -> family.dismissal().orElseThrow());
        }
      }
      family.forgetCommand();
      tools.progress().note(name + " is queued again, and will drain nobody");
    }
  }

  private int serve(Front front, String name) throws IOException {
    Engine engine = plan.engine().orElseThrow();
    front.listen(
        name, Engine.address(engine.url()), tools.gate(), EngineKinds.routes(engine.kind()));
    tools.progress().note("listening at " + front + "; " + name + " starts when it is asked for");
    while (family.dismissal().isEmpty()) {
      Optional<Gate.Need> demand = tools.gate().demand();
      if (demand.isEmpty()) {
        tools.mailbox().poll().await(Long.MAX_VALUE);
      } else if (!serveOnce(demand.get() == Gate.Need.WORK, name)) {
        tools.gate().turnAway(true, "it was stopped");
        return family.outcome().orElse(Exit.NOT_GRANTED);
      }
    }
    return family.dismissal().getAsInt();
  }

  /**
   * Returns whether to go on listening. A failure is the waiting requests', and not the front's.
   */
  private boolean serveOnce(boolean isForWork, String name) throws IOException {
    family.forgetCommand();
    var stint = new Stint(plan, isForWork ? plan.wish() : plan.wish().meek(Optional.of(0L)), tools);
    try (stint) {
      stint.run();
      if (stint.failure().isPresent()) {
        throw new Exit(Exit.OWN_ERROR, stint.failure().get());
      }
      if (family.outcome().isPresent()
          && !stint.tenancy().wasDrained()
          && family.dismissal().isEmpty()) {
        tools
            .progress()
            .warn(
                name
                    + " exited with code "
                    + family.outcome().getAsInt()
                    + ", and starts again when it is asked for");
      }
    } catch (Exit exit) {
      boolean wasOnlyBusy = !isForWork && exit.code() == Exit.NOT_GRANTED;
      if (!wasOnlyBusy) {
        tools.progress().warn(name + " did not start: " + exit.getMessage());
      }
      tools
          .gate()
          .turnAway(
              !wasOnlyBusy,
              wasOnlyBusy
                  ? "another program has the card, and only work takes it back"
                  : String.valueOf(exit.getMessage()));
    }
    return !stint.tenancy().wasStopped();
  }
}
