package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.host.Host;
import dev.gpuward.lease.core.Wait;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Mailbox;
import dev.gpuward.os.Self;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One run of a command in a lease. Losing the daemon neither stops a command nor starts one. */
public final class Wrapper {
  /** A wait shorter than this needs no explanation. */
  private static final long SILENCE = Durations.SECOND;

  /** The daemon gets this long past --wait to refuse with its reasons. */
  private static final long OVERTIME = 5 * Durations.SECOND;

  private final Wish wish;
  private final Program program;
  private final Dialer dialer;
  private final Progress progress;
  private final Mailbox mailbox;
  private final Family family;
  private final Tether tether;
  private final long began = Self.now();
  private Optional<Grant> grant = Optional.empty();
  private boolean isExplained;
  private boolean isSettled;

  public Wrapper(Wish wish, Program program, Dialer dialer, Host proc, Progress progress)
      throws IOException {
    this.wish = wish;
    this.program = program;
    this.dialer = dialer;
    this.progress = progress;
    this.mailbox = new Mailbox();
    this.family = new Family(proc, program.inheritance(), mailbox);
    this.tether = new Tether(dialer, this::request);
  }

  /** Returns the exit code. */
  public int run() throws IOException {
    if (!tether.dial()) {
      runWithoutDaemon();
    }
    while (family.exitCode().isEmpty() || awaitsStragglers()) {
      tether
          .await(mailbox.poll(), family.hasStarted() ? Long.MAX_VALUE : SILENCE)
          .forEach(this::hear);
      if (!family.hasStarted() && family.exitCode().isEmpty()) {
        if (grant.isPresent()) {
          startInLease(grant.get());
        } else {
          keepWaiting();
        }
      }
    }
    if (grant.isPresent() && family.hasStragglers() && !isSettled) {
      family.stopStragglers(wish.terms().grace());
    }
    progress.erase();
    family.dieIfInterrupted();
    return family.exitCode().getAsInt();
  }

  /** While the daemon stops them we stay their parent, so that none escapes by forking. */
  private boolean awaitsStragglers() {
    return family.hasStragglers() && tether.isConnected() && !isSettled;
  }

  private JsonObject request() {
    JsonObject request = TermsJson.write(wish.terms(), Connection.request("acquire"));
    return request
        .put(
            "wait_ms",
            wish.terms().patience().map(limit -> Math.max(0, limit - (isExplained ? waited() : 0))))
        .put("gpu", grant.map(Grant::addresses).orElse(wish.gpus()))
        .put("count", wish.count())
        .put("bystanders", family.bystanders())
        .put("running", family.running());
  }

  private long waited() {
    return Self.now() - began;
  }

  private void runWithoutDaemon() throws IOException {
    if (wish.failsClosed()) {
      throw new Exit(Exit.NOT_GRANTED, dialer.absence() + ", so nothing was run. " + Dialer.HINT);
    }
    progress.warn(
        dialer.absence()
            + ", so this runs without a lease"
            + (wish.gpus().isEmpty() ? "" : ", and --gpu is not applied")
            + ". "
            + Dialer.HINT);
    family.started(program.start(program.inheritance().environment()));
    letGoOfDescriptors();
  }

  private void startInLease(Grant cards) throws IOException {
    if (progress.hasWaited()) {
      progress.note("granted " + cards.labels() + " after " + Durations.format(waited()));
    }
    for (Grant.Granted card : cards.cards()) {
      card.contest().ifPresent(others -> progress.warn(card.label() + " is contested: " + others));
    }
    try {
      family.started(
          program.start(cards.place(program.inheritance().environment(), progress::warn)));
    } finally {
      tether.send(Connection.request("started").put("pid", family.running()));
    }
    letGoOfDescriptors();
  }

  /** Else whoever is at the other end of a pipe would not see the command close it. */
  private void letGoOfDescriptors() throws IOException {
    for (int descriptor : program.inheritance().descriptors()) {
      if (descriptor != 2) {
        Self.letGo(descriptor);
      }
    }
  }

  private void keepWaiting() {
    String silence = tether.isConnected() ? "the daemon has not answered" : "the daemon has gone";
    if (wish.terms()
        .patience()
        .filter(limit -> waited() > limit + (tether.isConnected() ? OVERTIME : 0))
        .isPresent()) {
      throw new Exit(Exit.NOT_GRANTED, "not granted: its wait ran out, and " + silence);
    }
    if (!tether.isConnected() || (!isExplained && waited() >= 4 * SILENCE)) {
      progress.waiting(
          silence,
          "still waiting, but " + silence + (tether.isConnected() ? "" : ". " + Dialer.HINT));
    }
  }

  private void hear(JsonValue message) {
    switch (message.get("type").text()) {
      case "waiting" -> explain(message);
      case "granted" -> grant = Optional.of(Grant.of(message));
      case "event" ->
          happened(
              message.get("event").get("event").text(), message.get("event").get("reason").text());
      case "error" -> denied(Exit.OWN_ERROR, message.get("message").text());
      default -> {} // A later daemon may have more to say.
    }
  }

  private void explain(JsonValue wait) {
    String cause = wait.get("cause").text();
    if (cause.equals(Wait.Cause.SAMPLING.toString())) {
      return;
    }
    isExplained = true;
    List<String> cards = wait.items("cards").stream().map(JsonValue::text).toList();
    long count = wait.get("count").whole();
    long place = wait.get("place").whole();
    progress.waiting(
        place + cause + wait.items("blockers").stream().map(JsonValue::whole).toList(),
        "waiting for "
            + (count == cards.size()
                ? Text.and(cards)
                : "any " + (count == 1 ? "" : count + " ") + "of " + cards.size() + " cards")
            + ", "
            + Text.ordinal(place)
            + " in line: "
            + wait.get("reason").text());
  }

  private void happened(String event, String reason) {
    switch (event) {
      case "lease.refused", "lease.cancelled" -> denied(Exit.NOT_GRANTED, "not granted: " + reason);
      case "lease.draining" -> {
        if (!family.hasStarted()) {
          throw new Exit(Exit.NOT_GRANTED, "not started: " + reason);
        }
        progress.warn(wish.terms().name() + " is being stopped: " + reason);
      }
      case "lease.overrun", "lease.strayed" -> progress.note(wish.terms().name() + ": " + reason);
      case "lease.stuck" -> {
        progress.warn(wish.terms().name() + " is stuck: " + reason + ". See `gpuward reclaim`.");
        isSettled = true;
      }
      case "lease.freed", "lease.written_off" -> isSettled = true;
      default -> {}
    }
  }

  private void denied(int code, String why) {
    if (!family.hasStarted()) {
      throw new Exit(code, why);
    }
    progress.warn(wish.terms().name() + " goes on without a lease: " + why);
    tether.hangUp();
  }
}
