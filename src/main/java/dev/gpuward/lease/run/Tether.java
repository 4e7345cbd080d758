package dev.gpuward.lease.run;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.lease.wire.Connection;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.os.Poll;
import dev.gpuward.os.Self;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The wrapper's connection to the daemon, which it dials again for as long as it is lost. */
final class Tether {
  private static final long FIRST_PAUSE = 100;
  private static final long LONGEST_PAUSE = Durations.SECOND;

  private final Dialer dialer;
  private final Supplier<JsonObject> greeting;
  private Optional<Connection> connection = Optional.empty();
  private long pause = FIRST_PAUSE;
  private long dialAt = Long.MAX_VALUE;

  /** The greeting is sent each time that it connects. */
  Tether(Dialer dialer, Supplier<JsonObject> greeting) {
    this.dialer = dialer;
    this.greeting = greeting;
  }

  /** Returns whether a daemon is there. */
  boolean dial() {
    dialLater();
    connection = dialer.dial();
    send(greeting.get());
    return isConnected();
  }

  boolean isConnected() {
    return connection.isPresent();
  }

  void send(JsonObject message) {
    connection.ifPresent(open -> open.send(message));
  }

  /** Waits for something to happen, for so long at most. Returns what the daemon said meanwhile. */
  List<JsonValue> await(Poll poll, long millis) {
    connection.ifPresent(open -> open.watch(poll, () -> {}));
    poll.await(isConnected() ? millis : Math.min(millis, dialAt - Self.now()));
    var messages = new ArrayList<JsonValue>();
    for (Optional<JsonValue> next = connection.flatMap(Connection::next);
        next.isPresent();
        next = connection.flatMap(Connection::next)) {
      messages.add(next.get());
      pause = FIRST_PAUSE;
    }
    if (connection.filter(Connection::isBroken).isPresent()) {
      hangUp();
      dialLater();
    } else if (!isConnected() && Self.now() >= dialAt) {
      try {
        dial();
      } catch (Failure _) {
        // It may be starting, or too busy. The next try tells.
      }
    }
    return messages;
  }

  /** For good, unless it is dialled again. */
  void hangUp() {
    connection.ifPresent(Connection::close);
    connection = Optional.empty();
    dialAt = Long.MAX_VALUE;
  }

  private void dialLater() {
    dialAt = Self.now() + pause;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
  }
}
