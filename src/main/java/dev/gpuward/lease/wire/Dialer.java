package dev.gpuward.lease.wire;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.os.SystemError;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The places at which a client looks for the daemon, in order. */
public record Dialer(List<Endpoint> places) {
  public static final String HINT = "Start one with `gpuward daemon`.";

  public Optional<Connection> dial() {
    for (Endpoint place : places) {
      try {
        Optional<Connection> connection = place.dial();
        if (connection.isPresent()) {
          return connection;
        }
      } catch (IOException e) {

        throw new Failure(
            "cannot reach the daemon at "
                + place
                + ": "
                + Failure.reason(e)
                + (SystemError.is(e, SystemError.ACCESS_DENIED)
                    ? ". Users share one through `gpuward service install --system`, as members of its group."
                    : ""),
            e);
      }
    }
    return Optional.empty();
  }

  public JsonValue status() {
    try (var call = DaemonConnection.request(this, Connection.request("status"))) {
      return call.reply().get("status");
    }
  }

  public String absence() {
    return "no daemon is running at " + places.getFirst();
  }
}
