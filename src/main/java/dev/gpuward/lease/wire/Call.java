package dev.gpuward.lease.wire;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.os.Poll;
import dev.gpuward.os.Self;
import java.util.Optional;

/** One request to the daemon, and its replies, for a command that can block. */
public final class Call implements AutoCloseable {
  private static final long PATIENCE = 10 * Durations.SECOND;

  private final Connection connection;

  public Call(Dialer dialer, JsonObject request) {
    connection =
        dialer.dial().orElseThrow(() -> new Failure(dialer.absence() + ". " + Dialer.HINT));
    connection.send(request);
  }

  /** A reply that the daemon owes at once. */
  public JsonValue reply() {
    return await(PATIENCE).orElseThrow(() -> new Failure("the daemon went away without an answer"));
  }

  /** A reply that may take any time; empty if the daemon goes away. */
  public Optional<JsonValue> next() {
    return await(Long.MAX_VALUE);
  }

  private Optional<JsonValue> await(long patience) {
    for (long began = Self.now(); ; ) {
      Optional<JsonValue> message = connection.next();
      if (message.filter(reply -> reply.get("type").text().equals("error")).isPresent()) {
        throw new Failure(message.get().get("message").text());
      }
      if (message.isPresent() || connection.isBroken()) {
        return message;
      }
      long left = patience - (Self.now() - began);
      if (left <= 0) {
        throw new Failure("the daemon has not answered in " + Durations.format(patience));
      }
      connection.watch(new Poll(), () -> {}).await(left);
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
