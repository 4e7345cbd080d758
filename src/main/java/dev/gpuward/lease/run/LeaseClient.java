package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.launch.Exit;
import dev.gpuward.lease.core.Stage;
import dev.gpuward.lease.core.Wait;
import dev.gpuward.lease.engine.EngineMonitor;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.DaemonConnection;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Poll;
import dev.gpuward.os.Self;
import java.util.List;
import java.util.Optional;

/** One lease as its client knows it, from the request to the final event. */
public final class LeaseClient implements AutoCloseable {
  private static final long PERIOD = Durations.SECOND;

  /** The daemon gets this long to answer at all, and past --wait to refuse with its reasons. */
  private static final long OVERTIME = 5 * Durations.SECOND;

  /** What the holder adds to each request, and what it does when the lease's stage changes. */
  public interface Holder {
    void describe(JsonObject request);

    default void follow(EngineMonitor.Step step) {}
  }

  private final LeaseOptions leaseOptions;
  private final Progress progress;
  private final Holder holder;
  private final Dialer dialer;
  private final DaemonConnection daemon;
  private final long began = Self.now();
  private Optional<Grant> grant = Optional.empty();
  private Optional<Exit> denial = Optional.empty();
  private Optional<String> drain = Optional.empty();
  private Optional<String> ending = Optional.empty();
  private Stage stage = Stage.WAITING;
  private Optional<Long> id = Optional.empty();
  private Optional<Long> peak = Optional.empty();
  private String reason = "";
  private boolean hasMembers;
  private boolean wasStopped;

  public LeaseClient(LeaseOptions leaseOptions, Dialer dialer, Progress progress, Holder holder) {
    this.leaseOptions = leaseOptions;
    this.progress = progress;
    this.holder = holder;
    this.dialer = dialer;
    this.daemon = new DaemonConnection(dialer, this::request);
  }

  /** Returns whether a daemon is there. If not, it is dialled again for as long as we wait. */
  public boolean ask() {
    return daemon.dial();
  }

  /** Waits for something to happen, and takes in what the daemon has said. */
  public void await(Poll poll, long millis) {
    daemon
        .await(poll, stage == Stage.WAITING ? Math.min(millis, PERIOD) : millis)
        .forEach(this::receive);
  }

  /** Waits a while for the grant, saying why. If it will never come, that is an {@link Exit}. */
  public Optional<Grant> awaitGrant(Poll poll) {
    await(poll, PERIOD);
    if (denial.isPresent() || drain.isPresent()) {
      throw denial.orElseGet(
          () -> new Exit(Exit.NOT_GRANTED, "not started: " + drain.orElseThrow()));
    }
    if (grant.isEmpty() && (stage.isLeaving() || ending.isPresent())) {
      // The lease was granted and then stopped while this process was not connected.
      throw new Exit(Exit.NOT_GRANTED, "not started: its lease was stopped");
    }
    if (grant.isEmpty()) {
      checkOnDaemon();
    } else if (progress.hasWaited()) {
      progress.note(
          leaseOptions.terms().name()
              + " was granted "
              + grant.get().labels()
              + " after "
              + Durations.format(waited()));
    }
    return grant;
  }

  public void started(Optional<Integer> pid) {
    send(Connection.request("started").put("pid", pid));
  }

  /**
   * Tells the history how the command ended. This takes a connection of its own, because the lease
   * may be over already, and because a daemon that keeps no history hangs up on it.
   */
  void exited(int code) {
    id.ifPresent(
        lease -> {
          try (var call =
              new DaemonConnection(
                  dialer,
                  () -> Connection.request("exited").put("lease", lease).put("exit_code", code))) {
            call.dial();
          } catch (Failure _) {
            // The history then says that the exit code is unknown.
          }
        });
  }

  /** The most that the command held of one card, if the driver showed that. */
  Optional<Long> peak() {
    return peak;
  }

  /** Why it was drained or stopped. */
  Optional<String> drainReason() {
    return drain;
  }

  void send(JsonObject message) {
    daemon.send(message);
  }

  /** Asks the daemon to stop the command, as `gpuward stop` does. Returns whether it was asked. */
  boolean askToStop() {
    id.ifPresent(lease -> send(Connection.request("stop").put("name", "id:" + lease)));
    return id.isPresent() && isConnected();
  }

  public boolean isConnected() {
    return daemon.isConnected();
  }

  public Stage stage() {
    return stage;
  }

  /** The reason of its final event. */
  public Optional<String> ending() {
    return ending;
  }

  /** Why it waits, as last heard. */
  String reason() {
    return reason;
  }

  boolean wasGranted() {
    return grant.isPresent();
  }

  /** Whether the daemon has nothing more to do to its processes. */
  boolean isCleanedUp() {
    return ending.isPresent() || stage == Stage.STUCK || (stage.hasEnded() && !hasMembers());
  }

  /** Whether the daemon has said that it has processes. */
  boolean hasMembers() {
    return hasMembers;
  }

  boolean wasDrained() {
    return drain.isPresent();
  }

  /** Whether a person stopped the lease, as opposed to its being drained for another. */
  boolean wasStopped() {
    return wasStopped;
  }

  /**
   * The daemon's refusal, given once. It matters for a command that was already running when it
   * asked.
   */
  Optional<Exit> takeDenial() {
    Optional<Exit> taken = denial;
    denial = Optional.empty();
    return taken;
  }

  private JsonObject request() {
    JsonObject request =
        TermsJson.write(leaseOptions.terms(), Connection.request("acquire"))
            .put(
                "wait_ms",
                leaseOptions
                    .terms()
                    .timeout()
                    .map(limit -> Math.max(0, limit - (reason.isEmpty() ? 0 : waited()))))
            .put("gpu", grant.map(Grant::addresses).orElse(leaseOptions.gpus()))
            .put("count", leaseOptions.count());
    holder.describe(request);
    return request;
  }

  private long waited() {
    return Self.now() - began;
  }

  private void checkOnDaemon() {
    String silence = isConnected() ? "the daemon has not answered" : "the daemon has gone";
    if (leaseOptions
        .terms()
        .timeout()
        .filter(limit -> waited() > limit + (isConnected() ? OVERTIME : 0))
        .isPresent()) {
      throw new Exit(Exit.NOT_GRANTED, "not granted: its wait ran out, and " + silence);
    }
    if (!isConnected() || (reason.isEmpty() && waited() >= OVERTIME)) {
      reason = silence;
      progress.waiting(
          silence,
          leaseOptions.terms().name()
              + " is still waiting, but "
              + silence
              + (isConnected() ? "" : ". " + Dialer.HINT));
    }
  }

  private void receive(JsonValue message) {
    switch (message.get("type").text()) {
      case "waiting" -> explain(message);
      case "granted" -> {
        // A short command may end before the first "state" is read.
        id = Optional.of(message.get("lease").asLong());
        grant = Optional.of(Grant.of(message));
      }
      case "state" -> {
        id = Optional.of(message.get("lease").asLong());
        peak = message.find("peak_bytes").map(JsonValue::asLong);
        stage = message.get("stage").oneOf(Stage.values());
        hasMembers = message.get("members").asLong() > 0;
        wasStopped |= message.isSet("stopped");
        holder.follow(
            new EngineMonitor.Step(
                stage,
                message.get("step").asLong(),
                message.isSet("holds_model"),
                leaseOptions.terms().drainPolicy().parks() && !wasStopped));
      }
      case "event" ->
          happened(
              message.get("event").get("event").text().replace("lease.", ""),
              message.get("event").get("reason").text());
      case "error" -> deny(Exit.OWN_ERROR, message.get("message").text());
      default -> {} // A later daemon may have more to say.
    }
  }

  private void explain(JsonValue wait) {
    String cause = wait.get("cause").text();
    // By the time that a suspended client reads of its suspension, that is over.
    if (cause.equals(Wait.Cause.SAMPLING.toString())
        || cause.equals(Wait.Cause.SUSPENDED.toString())) {
      return;
    }
    reason = wait.get("reason").text();
    List<String> cards = wait.items("cards").stream().map(JsonValue::text).toList();
    long count = wait.get("count").asLong();
    long place = wait.get("place").asLong();
    progress.waiting(
        place + cause + wait.items("blockers").stream().map(JsonValue::asLong).toList(),
        leaseOptions.terms().name()
            + " is waiting for "
            + (count == cards.size()
                ? Text.and(cards)
                : "any " + (count == 1 ? "" : count + " ") + "of " + cards.size() + " cards")
            + ", "
            + Text.ordinal(place)
            + " in line: "
            + reason);
  }

  private void happened(String event, String why) {
    String name = leaseOptions.terms().name();
    switch (event) {
      case "refused", "cancelled" -> {
        wasStopped |= event.equals("cancelled");
        deny(Exit.NOT_GRANTED, "not granted: " + why);
      }
      case "draining", "evicted" -> {
        drain = Optional.of(why);
        progress.warn(
            name
                + (leaseOptions.terms().drainPolicy().role().serves() && event.equals("draining")
                    ? " is giving way: "
                    : " is being stopped: ")
                + why);
      }
      case "drain_cancelled", "parked", "resumed" -> {
        drain = Optional.empty();
        progress.note(
            name + (event.equals("drain_cancelled") ? " goes on" : " has " + event) + ": " + why);
      }
      case "park_refused" -> progress.warn(name + " cannot park: " + why);
      case "overrun", "strayed", "unparked" -> progress.note(name + ": " + why);
      case "stuck" -> progress.warn(name + " is stuck: " + why + ". See `gpuward reclaim`.");
      case "freed", "written_off" -> {
        ending = Optional.of(why);
        daemon.close();
      }
      default -> {}
    }
  }

  private void deny(int code, String why) {
    denial = Optional.of(new Exit(code, why));
    daemon.close();
  }

  @Override
  public void close() {
    daemon.close();
    progress.erase();
  }
}
